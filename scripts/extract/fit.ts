// Fits the weights of `extract`, and writes them to packages/core/extract/weights. docs/architecture.md describes its use.

import { existsSync } from 'node:fs'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { writeFile as writeFileAtomic } from 'atomically'
import { range } from 'es-toolkit'
import { withTrainingContext } from '../../packages/cli/training-context.ts'
import { modeSchema } from '../../packages/core/answer.ts'
import { withDocumentSet } from '../../packages/core/ask/document-set.ts'
import type { Head } from '../../packages/core/extract/head.ts'
import { createPhraseEncoder } from '../../packages/core/extract/phrase-encoder.ts'
import { type ExtractContext, type ExtractionHeads, loadWeights } from '../../packages/core/extract/weights.ts'
import { createCacheKey } from '../../packages/training/train/encoder-cache.ts'
import type { TrainingContext } from '../../packages/training/train/training-context.ts'
import { createColumnExamples, createFieldExamples, createPoolingExamples, createSectionExamples } from './examples.ts'
import { type Example, fitHead, type HeadOptions } from './fit-head.ts'
import { fitPhraseEncoder } from './fit-phrases.ts'
import { getFold, type LabelledRecord, loadRecords, loadWrittenRecords } from './records.ts'

type CreateExamples = (record: LabelledRecord, context: ExtractContext) => Promise<Example[]>

const HEAD_OPTIONS: Record<keyof ExtractionHeads, HeadOptions> = {
  field: { unitCount: 24, steps: 1000, weightDecay: 0.3 },
  pooling: { unitCount: 0, steps: 200, weightDecay: 0.01 },
  column: { unitCount: 0, steps: 300, weightDecay: 0.02 },
  section: { unitCount: 0, steps: 300, weightDecay: 0.03 },
}
const FOLD_COUNT = 2
// A field head without each fold. The pooling head must see its errors on documents that it was not fitted on.
const FOLD_HEADS_URL = new URL('weights/fold-heads.json', import.meta.url)
// The records are few, and are closer than the questions to what users' schemas ask.
const RECORD_REPEATS = 2

const { values: options } = parseArgs({
  options: {
    documents: { type: 'string' },
    cache: { type: 'string', default: '.cache/extract' },
    // Reuses the examples of an earlier run. They are stale after a change to the features, the readers or a head.
    resume: { type: 'boolean', default: false },
    mode: { type: 'string', default: 'fast' },
    parts: { type: 'string', default: 'phrases,field,pooling,column,section' },
  },
})
if (!options.documents) throw new Error('--documents is required: the directory of the labelled files.')
const [mode, parts] = [modeSchema.parse(options.mode), options.parts.split(',')]
const { records, questions } = await loadRecords(options.documents)
const weights = { ...(await loadWeights()) }
const heads = { ...weights.heads }

async function saveWeights(name: string, value: object): Promise<void> {
  await writeFile(
    new URL(`../../packages/core/extract/weights/${name}.json`, import.meta.url),
    `${JSON.stringify(value)}\n`,
  )
}

async function collectExamples(
  labelled: readonly LabelledRecord[],
  createExamples: CreateExamples,
  { engine, open }: TrainingContext,
  getHeads: (fold: number) => ExtractionHeads = () => heads,
): Promise<(Example & { fold: number })[]> {
  const lists = await Array.fromAsync(labelled, async (record) => {
    const fold = getFold(record, FOLD_COUNT)
    const path = join(options.cache, `${createExamples.name}-${createCacheKey(JSON.stringify(record), mode)}.json`)
    const isCached = options.resume && existsSync(path)
    const examples: Example[] = isCached
      ? JSON.parse(await readFile(path, 'utf8'))
      : await withDocumentSet([await open(record.path)], undefined, engine, (documents) =>
          createExamples(record, { ...weights, heads: getHeads(fold), documents, engine, mode }),
        )
    if (!isCached) await writeFileAtomic(path, JSON.stringify(examples), { fsync: false })
    return examples.map((example) => ({ ...example, fold }))
  })
  return lists.flat()
}

async function fitAndSave(name: keyof ExtractionHeads, examples: readonly Example[]): Promise<void> {
  heads[name] = fitHead(examples, HEAD_OPTIONS[name])
  await saveWeights('heads', heads)
  console.log(`Fitted the ${name} head on ${examples.length} examples.`)
}

await withTrainingContext(options, async (context) => {
  if (parts.includes('phrases')) {
    const phrases = await fitPhraseEncoder(context)
    weights.phraseEncoder = createPhraseEncoder(phrases)
    await saveWeights('phrases', phrases)
  }
  if (parts.includes('field')) {
    const written = await loadWrittenRecords(join(options.cache, 'written'))
    const recordExamples = await collectExamples([...records, ...written.records], createFieldExamples, context)
    const examples = [
      ...range(RECORD_REPEATS).flatMap(() => recordExamples),
      ...(await collectExamples([...questions, ...written.questions], createFieldExamples, context)),
    ]
    await fitAndSave('field', examples)
    const foldHeads = range(FOLD_COUNT).map((heldOutFold) =>
      fitHead(
        examples.filter(({ fold }) => fold !== heldOutFold),
        HEAD_OPTIONS.field,
      ),
    )
    await writeFile(FOLD_HEADS_URL, `${JSON.stringify(foldHeads)}\n`)
  }
  if (parts.includes('pooling')) {
    const foldHeads: Head[] = JSON.parse(await readFile(FOLD_HEADS_URL, 'utf8'))
    const getHeads = (fold: number): ExtractionHeads => ({ ...heads, field: foldHeads[fold]! })
    await fitAndSave('pooling', await collectExamples(records, createPoolingExamples, context, getHeads))
  }
  if (parts.includes('column'))
    await fitAndSave('column', await collectExamples(records, createColumnExamples, context))
  if (parts.includes('section'))
    await fitAndSave('section', await collectExamples(records, createSectionExamples, context))
})
