// The frozen encoder's states for a sample of the heads' questions, which fit_decoder.py fits the decoder's adapter on.

import { basename, join } from 'node:path'
import { range, sortBy } from 'es-toolkit'
import { selectWindow } from '../../packages/core/ask/readers/generative/select-window.ts'
import type { LabelledQuestion } from '../../packages/training/datasets/question.ts'
import { createSeededRandom } from '../../packages/training/datasets/random.ts'
import { createCacheKey } from '../../packages/training/train/encoder-cache.ts'
import { collectExamples, type TrainingContext } from '../../packages/training/train/training-context.ts'
import type { DataDirectories } from '../experiments/corpus.ts'
import { loadFusionQuestions } from '../experiments/shipped.ts'
import { createTarget } from './create-example.ts'
import { openStateWriter } from './state-writer.ts'
import { prepareWindows, writeJsonLines } from './write-examples.ts'

/** The number of questions whose first window, and whose second, is encoded. Each takes 3 s of one core. */
const QUESTION_COUNTS = [1000, 260]
/** Relative sampling rates, by the start of a question's id. */
const SAMPLING_RATES = { 'labels/everyday': 1, 'labels/contracts': 0.75, sums: 0.5, tables: 0.5, contracts: 0.5 }
const DEFAULT_SAMPLING_RATE = 0.33

export async function writeT5States(
  directory: string,
  context: TrainingContext,
  directories: DataDirectories,
): Promise<void> {
  const questions = sortBy(await loadFusionQuestions(context, directories), [getSamplingOrder])
  await using writer = await openStateWriter(directory)
  const examples = []
  for (const index of range(QUESTION_COUNTS.length)) {
    const sample = questions.slice(0, QUESTION_COUNTS[index])
    const encoded = await collectExamples(
      `Encoding window ${index + 1}`,
      sample,
      context,
      async (documents, labels) => {
        const window = await selectWindow(index, await prepareWindows(labels.question, documents, context.engine))
        if (!window) return []
        const input = { question: labels.question, words: window.words }
        const key = createCacheKey(input)
        await writer.writeStates({ key, ...input })
        const target = createTarget(labels, window, documents.getConventions)
        return [{ key, document: basename(labels.files[0]!), set: `window ${index + 1}`, ...input, ...target }]
      },
    )
    examples.push(...encoded)
  }
  await writeJsonLines(join(directory, 't5-state-examples.jsonl'), examples)
}

function getSamplingOrder({ id }: LabelledQuestion): number {
  const rate = Object.entries(SAMPLING_RATES).find(([prefix]) => String(id).startsWith(prefix))?.[1]
  return createSeededRandom(0, id).next() / (rate ?? DEFAULT_SAMPLING_RATE)
}
