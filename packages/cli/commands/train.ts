import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { Command, InvalidArgumentError, Option } from 'commander'
import type { Progress } from '../../core/progress.ts'
import { PUBLISHED_DESIGN } from '../../models/scorer/design.ts'
import { HEAD_NAMES, type HeadName } from '../../training/train/head-names.ts'
import type { TrainingPlan } from '../../training/train/train.ts'
import { createScorerOptions, outOption, type ScorerOptions } from '../head-options.ts'
import { createNumberParser } from '../number-options.ts'
import { print, showProgress } from '../output.ts'
import { formatHeadsHint, saveHead } from '../save-head.ts'

type Options = Omit<TrainingPlan, 'scorer'> &
  ScorerOptions & { out: string; cache?: string; limit?: number; layers: number; epochs: number }

export const trainCommand = new Command('train')
  .description('Fit the heads on your own labelled questions')
  .argument('<questions...>', "JSONL files, or MP-DocVQA's JSON")
  .addOption(outOption)
  .addOption(
    new Option('--heads <names>', `some of ${HEAD_NAMES.join(',')}`)
      .argParser(parseHeadNames)
      .default(['ranking', 'fusion'], 'ranking,fusion'),
  )
  .addOption(
    new Option('--mode <mode>', 'the mode that ranking and fusion will serve')
      .choices(['fast', 'auto', 'thorough'])
      .default('auto'),
  )
  .option('--from-scratch', 'fit ranking and fusion from random weights, and write them without a comparison', false)
  .option(
    '--corrupt <share>',
    'of answerable questions to also make unanswerable',
    createNumberParser(0, 1, 'any'),
    0.25,
  )
  .option('--vectors', "give the fusion head the question's and the pages' vectors too", false)
  .option('--looks <pages>', 'the maximum number of pages that the page reader reads', createNumberParser(0, 1e9), 200)
  .option('--sights <pages>', 'the maximum number of pages that SigLIP encodes', createNumberParser(0, 1e9), 300)
  .option('--limit <count>', 'use only the first questions of each file', createNumberParser(1, 1e9))
  .option(
    '--borrow <share>',
    "of answerable questions to pair with another document's, as unanswerable",
    createNumberParser(0, 1, 'any'),
    0.15,
  )
  .option('--seed <number>', 'of the split, the corruptions and the fit', createNumberParser(0, 2 ** 32), 0)
  .option('--cache <directory>', 'for cached model outputs (default: cache, in the output directory)')
  .action(trainHeads)
for (const option of createScorerOptions('reader')) trainCommand.addOption(option)
trainCommand
  .option('--layers <count>', "the scorer's layers", createNumberParser(1, 12), PUBLISHED_DESIGN.layers)
  .option('--epochs <count>', "the scorer's epochs, at most", createNumberParser(1, 1000), 100)

async function trainHeads(paths: string[], options: Options): Promise<void> {
  const { out, limit, encoder, attentionHeads, pooling, layers, epochs } = options
  const [{ readLabelledQuestions }, { train }, { withTrainingContext }] = await Promise.all([
    import('../../training/datasets/read-questions.ts'),
    import('../../training/train/train.ts'),
    import('../training-context.ts'),
  ])
  const questions = (await Promise.all(paths.map(readLabelledQuestions))).flatMap((set) => set.slice(0, limit))
  await mkdir(out, { recursive: true })
  const plan = { ...options, scorer: { encoder, heads: attentionHeads, pooling, layers, epochs } }
  let isAnyWritten = false
  await withTrainingContext(
    { cache: options.cache ?? join(out, 'cache'), onProgress: createProgressReporter() },
    async (context) => {
      for await (const head of train(questions, context, plan)) {
        const { file, bytes, examples, heldOut, heldOutUnit = 'documents', rejection } = head
        const figures = heldOut ? `; on held-out ${heldOutUnit}, ${heldOut}` : ''
        if (rejection) print(`${file}: kept the current head, as ${rejection}${figures}`)
        else print(`${await saveHead(out, file, bytes)}: ${examples} examples${figures}`)
        isAnyWritten ||= !rejection
      }
    },
  )
  print(isAnyWritten ? formatHeadsHint(out) : 'No head was written. More labelled questions may help.')
}

function parseHeadNames(list: string): HeadName[] {
  const names = list
    .toLowerCase()
    .split(',')
    .map((name) => name.trim()) as HeadName[]
  if (names.every((name) => HEAD_NAMES.includes(name))) return names
  throw new InvalidArgumentError(`The heads are ${HEAD_NAMES.join(', ')}.`)
}

/** Fitting can take hours, so a log gets a line for each 10% of a stage. A terminal gets a progress bar. */
function createProgressReporter(): (progress: Progress) => void {
  let logged = ''
  return (progress) => {
    const { task, done, total, unit } = progress
    if (process.stderr.isTTY || unit !== 'steps') return showProgress(progress)
    const stage = `${task} ${Math.floor((10 * done) / total)}`
    if (stage !== logged) process.stderr.write(`${task}: ${done}/${total}\n`)
    logged = stage
  }
}
