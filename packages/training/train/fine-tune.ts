import { uniq } from 'es-toolkit'
import type { DocumentSet } from '../../core/ask/document-set.ts'
import type { Heads } from '../../core/ports/heads.ts'
import type { OnProgress } from '../../core/progress.ts'
import type { HeadFile } from '../../heads/files.ts'
import { resolveHead } from '../../heads/heads.ts'
import type { LabelledQuestion } from '../datasets/question.ts'
import { createSeededRandom } from '../datasets/random.ts'
import { MIN_FOLDS, splitByDocument } from '../fitting/split.ts'
import { type Comparison, compareHeads, type HeadScore } from '../heads/compare-heads.ts'
import { type DecodedHead, decodeHead } from '../heads/decode-head.ts'
import { openHeads } from '../heads/open-heads.ts'
import type { Tuner } from '../heads/tuner.ts'
import type { TrainedHead } from './trained-head.ts'
import { collectExamples, type TrainingContext } from './training-context.ts'

/** `heads` runs it as inference does. */
export type CurrentHead = DecodedHead & { bytes: Uint8Array; heads: Heads }

/** `source` is the user's question. If `isDerived`, the example is of an unanswerable question generated from it. */
type Provenance = { source: LabelledQuestion; isDerived: boolean }

export type FineTuningOptions<Example> = {
  file: HeadFile
  current: CurrentHead
  examples: readonly Example[]
  /** Describes the questions that give examples. */
  requirement: string
  createTuner(): Tuner<NoInfer<Example>> | Promise<Tuner<NoInfer<Example>>>
  seed: number
  onProgress?: OnProgress
}

export async function loadCurrentHead(
  requestedFile: HeadFile,
  { loadHead, engine }: TrainingContext,
): Promise<CurrentHead> {
  const { file, bytes } = await resolveHead(requestedFile, loadHead)
  return { ...decodeHead(file, bytes), bytes, heads: engine.heads }
}

export function collectSourcedExamples<Example>(
  task: string,
  questions: readonly (LabelledQuestion & { original?: LabelledQuestion })[],
  context: TrainingContext,
  createExamples: (documents: DocumentSet, question: LabelledQuestion) => Promise<Example[]>,
): Promise<(Example & Provenance)[]> {
  return collectExamples(task, questions, context, async (documents, question) => {
    const provenance = { source: question.original ?? question, isDerived: question.original !== undefined }
    return (await createExamples(documents, question)).map((example) => ({ ...example, ...provenance }))
  })
}

/** Cross-validates fine-tuning against the current head on the user's labels and, if it wins, repeats it on all examples. */
export async function fineTuneHead<Example extends Provenance & { document: string }>(
  options: FineTuningOptions<Example>,
): Promise<TrainedHead> {
  const { file, current, examples, requirement, seed, onProgress } = options
  const labelled = examples.filter(({ isDerived }) => !isDerived)
  const heldOutUnit = uniq(labelled.map(({ document }) => document)).length > 1 ? 'documents' : 'questions'
  const getGroup = ({ document, source }: Example): string => (heldOutUnit === 'documents' ? document : source.question)
  const groupCount = uniq(labelled.map(getGroup)).length
  const unchanged = { file, bytes: current.bytes, examples: examples.length }
  if (groupCount < 2) {
    return { ...unchanged, rejection: `a comparison needs 2 distinct questions ${requirement}, found ${groupCount}` }
  }

  const tuner = await options.createTuner()
  const folds = splitByDocument(
    labelled.map((example) => ({ example, document: getGroup(example) })),
    Math.min(MIN_FOLDS, groupCount),
    createSeededRandom(seed),
  )
  const pairs = []
  for (const [index, { heldOut }] of folds.entries()) {
    const heldOutGroups = new Set(heldOut.map(({ document }) => document))
    const tunedHeads = openHeads(tuner.tune(examples.filter((example) => !heldOutGroups.has(getGroup(example)))))
    for (const stages of Map.groupBy(heldOut, ({ example }) => example.source).values()) {
      const predict = (heads: Heads) => Promise.all(stages.map(({ example }) => tuner.predict(heads, example)))
      pairs.push({ current: await predict(current.heads), tuned: await predict(tunedHeads) })
    }
    onProgress?.({ task: `Cross-validating ${file}`, done: index + 1, total: folds.length, unit: 'steps' })
  }

  const comparison = compareHeads(pairs)
  const formatScore = ({ loss, correctCount }: HeadScore): string =>
    `loss ${loss.toFixed(3)}, ${correctCount}/${pairs.length} correct`
  const heldOut = `current: ${formatScore(comparison.current)}; fine-tuned: ${formatScore(comparison.tuned)}`
  const outcome = comparison.isImprovement
    ? { bytes: tuner.tune(examples) }
    : { rejection: formatRejection(comparison) }
  return { ...unchanged, heldOut, heldOutUnit, ...outcome }
}

function formatRejection({ current, tuned, margin }: Comparison): string {
  if (tuned.correctCount < current.correctCount) return 'fine-tuning gave fewer correct results'
  return `fine-tuning did not lower the loss by the required ${margin.toFixed(3)}`
}
