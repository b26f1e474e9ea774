// The training data of the shipped heads.

import { writeFile } from 'node:fs/promises'
import { sumBy, uniqBy } from 'es-toolkit'
import { PUBLISHED_DESIGN } from '../../packages/models/scorer/design.ts'
import type { LabelledQuestion } from '../../packages/training/datasets/question.ts'
import { createCorruptedQuestions } from '../../packages/training/train/corrupted-questions.ts'
import { createMismatchedQuestions } from '../../packages/training/train/mismatched-questions.ts'
import { type TrainingPlan, train } from '../../packages/training/train/train.ts'
import { collectExamples, type TrainingContext } from '../../packages/training/train/training-context.ts'
import { loadT5Outputs, withT5Outputs } from '../t5/outputs.ts'
import { type DataDirectories, loadQuestions, sampleEvenly, takeFirstDocuments } from './corpus.ts'
import { createRescanQuestions } from './rescans.ts'
import { createReaderSelector } from './select-reader.ts'
import { createAbsentFieldQuestions, loadParaphrasedSplit, loadSplit } from './splits.ts'

export const WEIGHTS = new URL('../../packages/heads/weights/', import.meta.url)

export const SHIPPED_PLAN: TrainingPlan = {
  heads: ['ranking', 'fusion'],
  fromScratch: true,
  mode: 'auto',
  seed: 0,
  corrupt: 0,
  borrow: 0,
  vectors: false,
  looks: Infinity,
  sights: 0,
  scorer: { ...PUBLISHED_DESIGN, encoder: 'reader', epochs: 8 },
}

/** In questions. */
const PASSAGE_QUESTION_COUNT = 300
const GENERATED_QUESTION_COUNT = 200
const RANKING_QUESTION_COUNT = 1500
const WRITTEN_QUESTION_COUNT = 1000
const SUM_QUESTION_COUNT = 160
const LONG_ANSWER_QUESTION_COUNT = 300
/** In documents. */
const SIGLIP_DOCUMENT_COUNTS = { generated: 16, 'train/tables': 3, 'train/passages': 2 }

export async function loadFusionQuestions(
  context: TrainingContext,
  directories: DataDirectories,
): Promise<LabelledQuestion[]> {
  const load = (name: string): Promise<LabelledQuestion[]> => loadSplit(name, 'heads', directories)
  const [tables, passages, generated] = [
    await load('train/tables'),
    sampleEvenly(await load('train/passages'), PASSAGE_QUESTION_COUNT),
    sampleEvenly(await load('generated'), GENERATED_QUESTION_COUNT),
  ]
  // The text reader's adapter is fitted on these documents, but not on questions of these kinds.
  const longAnswers = (await loadSplit('labels/everyday', 'adapter', directories)).filter(
    ({ kind }) => kind === 'list' || kind === 'passage',
  )
  return [
    ...(await load('labels/everyday')),
    ...sampleEvenly(await loadQuestions('written', directories), WRITTEN_QUESTION_COUNT),
    ...sampleEvenly(longAnswers, LONG_ANSWER_QUESTION_COUNT),
    ...(await createRescanQuestions(context, directories)),
    ...(await load('labels/contracts')),
    ...(await load('labels/passages')),
    ...(await loadParaphrasedSplit('train/contracts', 'heads', 2, directories)),
    ...(await loadParaphrasedSplit('train/invoices', 'heads', 2, directories)),
    ...(await createAbsentFieldQuestions('heads', 2, context, directories)),
    ...sampleEvenly(await load('train/sums'), SUM_QUESTION_COUNT),
    ...(await load('checkboxes')),
    ...(await loadQuestions('confusable', directories)),
    ...(await loadQuestions('blank-fields', directories)),
    ...tables,
    ...passages,
    ...generated,
    ...(await createCorruptedQuestions([...tables, ...generated], context, { share: 0.3, seed: 0 })),
    ...(await createMismatchedQuestions([...tables, ...passages], context, { share: 0.1, seed: 0 })),
  ]
}

export async function loadSiglipQuestions(directories: DataDirectories): Promise<LabelledQuestion[]> {
  const sets = Object.entries(SIGLIP_DOCUMENT_COUNTS).map(async ([name, count]) =>
    takeFirstDocuments(await loadSplit(name, 'heads', directories), count),
  )
  return (await Promise.all(sets)).flat()
}

export type Step = (context: TrainingContext, directories: DataDirectories) => Promise<void>

export const FIT_STEPS: Record<string, Step> = {
  async ranking(context, directories) {
    const everyday = sampleEvenly(await loadSplit('labels/everyday', 'adapter', directories), RANKING_QUESTION_COUNT)
    await fitShippedHeads([...everyday, ...(await loadFusionQuestions(context, directories))], context, {
      heads: ['ranking'],
    })
  },
  fusion: async (context, directories) =>
    fitShippedHeads(await loadFusionQuestions(context, directories), context, { heads: ['fusion'] }),
  async sight(context, directories) {
    const siglipQuestions = await loadSiglipQuestions(directories)
    const questions = uniqBy([...siglipQuestions, ...(await loadFusionQuestions(context, directories))], ({ id }) => id)
    await fitShippedHeads(questions, context, {
      heads: ['ranking'],
      mode: 'thorough',
      sights: await countPages(siglipQuestions, context),
    })
  },
  published: async (context, directories) =>
    fitShippedHeads(await loadSiglipQuestions(directories), context, { heads: ['published'], sights: Infinity }),
}

async function fitShippedHeads(
  questions: LabelledQuestion[],
  context: TrainingContext,
  plan: Partial<TrainingPlan>,
): Promise<void> {
  const outputs = await loadT5Outputs()
  const encoders = withT5Outputs(context.engine.encoders, outputs)
  const engine = { ...context.engine, encoders }
  for await (const { file, bytes, examples, heldOut } of train(
    questions,
    { ...context, engine },
    { ...SHIPPED_PLAN, selectReader: createReaderSelector(outputs), ...plan },
  )) {
    await writeFile(new URL(file, WEIGHTS), bytes)
    console.log(`${file}: ${examples} examples; on held-out documents, ${heldOut}`)
  }
}

async function countPages(questions: LabelledQuestion[], context: TrainingContext): Promise<number> {
  const documents = uniqBy(questions, ({ files }) => files.join())
  return sumBy(
    await collectExamples('Indexing', documents, context, async ({ selectedPages }) => [selectedPages]),
    ({ length }) => length,
  )
}
