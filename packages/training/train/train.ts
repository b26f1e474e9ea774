import { round } from 'es-toolkit'
import type { Mode } from '../../core/answer.ts'
import type { Engine } from '../../core/engine.ts'
import { PinpageError } from '../../core/errors.ts'
import { getRowCount } from '../../core/matrix.ts'
import type { HeadSet } from '../../core/ports/heads.ts'
import { toFusionOutput } from '../../heads/heads.ts'
import { getScorerFileName, type ScoredEncoder, type ScorerDesign } from '../../models/scorer/design.ts'
import type { LabelledQuestion } from '../datasets/question.ts'
import { createSeededRandom } from '../datasets/random.ts'
import { fitFusion } from '../heads/fit-fusion.ts'
import { fitPublishedFusion } from '../heads/fit-published.ts'
import { fitRanking } from '../heads/fit-ranking.ts'
import { openHeads } from '../heads/open-heads.ts'
import { createFusionTuner } from '../heads/tune-fusion.ts'
import { createRankingTuner } from '../heads/tune-ranking.ts'
import { fitScorer } from '../scorer/fit-scorer.ts'
import { createBudget } from './budget.ts'
import { createCorruptedQuestions } from './corrupted-questions.ts'
import {
  type Budgets,
  createFusionExamples,
  createPageScorerExamples,
  createPublishedExamples,
  createRankingExamples,
  createTextScorerExamples,
  type ReaderSelector,
} from './examples.ts'
import { collectSourcedExamples, fineTuneHead, loadCurrentHead } from './fine-tune.ts'
import { HEAD_NAMES, type HeadName } from './head-names.ts'
import { createMismatchedQuestions } from './mismatched-questions.ts'
import { createPerturbedQuestions } from './perturbed-questions.ts'
import type { TrainedHead } from './trained-head.ts'
import { collectExamples, type TrainingContext } from './training-context.ts'

export type TrainingPlan = {
  heads: readonly HeadName[]
  /** Fits the ranking and fusion heads from random weights, with no comparison. By default they are fine-tuned. */
  fromScratch?: boolean
  /** The mode that the ranking and fusion heads will serve. */
  mode: Exclude<Mode, 'paper'>
  seed: number
  /** The fraction of answerable questions from which an unanswerable one is derived for the fusion head. */
  corrupt: number
  /** The fraction of answerable questions whose document is also paired with another document's question. */
  borrow: number
  vectors: boolean
  /** The maximum page counts for the page reader and for SigLIP, allocated in question order. */
  looks: number
  sights: number
  /** Decides whether a reader runs for the fusion head's examples. Undefined leaves the decision to the default. */
  selectReader?: ReaderSelector
  scorer: ScorerDesign & { encoder: ScoredEncoder; epochs: number }
}

type Trainer = (
  questions: readonly LabelledQuestion[],
  context: TrainingContext,
  plan: TrainingPlan,
) => Promise<TrainedHead>

/** Yields each head as soon as it is fitted. */
export async function* train(
  questions: readonly LabelledQuestion[],
  context: TrainingContext,
  plan: TrainingPlan,
): AsyncGenerator<TrainedHead> {
  let { engine } = context
  for (const name of HEAD_NAMES.filter((headName) => plan.heads.includes(headName))) {
    const trained = await TRAINERS[name](questions, { ...context, engine }, plan)
    yield trained
    if (name !== 'ranking') continue
    // The fusion head must be fitted on the retrieval results of the new ranking head.
    const { rank } = openHeads(trained.bytes)
    engine = { ...engine, heads: { ...engine.heads, rank } }
  }
}

const TRAINERS: Record<HeadName, Trainer> = {
  async ranking(questions, context, plan) {
    const [{ engine }, { mode, seed }, budgets] = [context, plan, createBudgets(plan)]
    const file = `ranking-${getHeadSet(mode)}.onnx` as const
    const current = plan.fromScratch ? undefined : await loadCurrentHead(file, context)
    const all = await collectSourcedExamples(
      'Searching for the ranking head',
      questions,
      context,
      (documents, question) => createRankingExamples({ documents, engine }, question, budgets),
    )
    const examples = all.filter(({ isCorrect }) => isCorrect.includes(true) && isCorrect.includes(false))
    const requirement = 'with an answer in one of several passages'
    const options = { names: examples[0]?.names ?? [], set: getHeadSet(mode), seed, onProgress: engine.onProgress }
    if (current) {
      const createTuner = () => createRankingTuner(examples, current, options)
      return fineTuneHead({ ...options, file, current, examples, requirement, createTuner })
    }
    requireTwoDocuments(examples, 'ranking head', requirement)
    const { bytes, heldOutLoss } = fitRanking(examples, options)
    return { file, bytes, examples: examples.length, heldOut: formatLoss(heldOutLoss) }
  },

  async fusion(questions, context, plan) {
    const [{ engine }, { mode, seed, corrupt, vectors }, budgets] = [context, plan, createBudgets(plan)]
    const file = `fusion-${getHeadSet(mode)}.onnx` as const
    const current = plan.fromScratch ? undefined : await loadCurrentHead(file, context)
    const all = [
      ...questions,
      ...(await createCorruptedQuestions(questions, context, { share: corrupt, seed })),
      ...(await createPerturbedQuestions(questions, context, { share: Math.min(1, 2 * corrupt), seed })),
      ...(await createMismatchedQuestions(questions, context, { share: plan.borrow, seed })),
    ]
    const collected = await collectSourcedExamples('Reading for the fusion head', all, context, (documents, question) =>
      createFusionExamples({ documents, engine: withFusionFallback(engine) }, question, { ...plan, budgets }),
    )
    const examples = collected.filter(({ evidence }) => evidence.values.length > 0)
    const options = {
      names: examples[0]?.names ?? [],
      set: getHeadSet(mode),
      vectors,
      seed,
      onProgress: engine.onProgress,
    }
    if (current) {
      const createTuner = () => createFusionTuner(examples, current, options)
      return fineTuneHead({ ...options, file, current, examples, requirement: 'with candidate answers', createTuner })
    }
    requireTwoDocuments(
      examples.filter(({ isCorrect }) => isCorrect?.includes(true)),
      'fusion head',
      'whose answers the readers find',
    )
    requireTwoDocuments(
      examples.filter(({ answerable }) => !answerable),
      'fusion head',
      'that are unanswerable',
    )
    const { bytes, heldOutLoss } = fitFusion(examples, options)
    return { file, bytes, examples: examples.length, heldOut: formatLoss(heldOutLoss) }
  },

  async published(questions, context, { seed, sights }) {
    const [{ engine }, budget] = [context, createBudget(sights)]
    const all = [...questions, ...(await createCorruptedQuestions(questions, context, { share: 1, seed }))]
    const examples = await collectExamples('Encoding for the published head', all, context, (documents, question) =>
      createPublishedExamples({ documents, engine }, question, budget),
    )
    requireTwoDocuments(
      examples.filter(({ answerable }) => answerable),
      'published head',
      'that are answerable',
    )
    requireTwoDocuments(
      examples.filter(({ answerable }) => !answerable),
      'published head',
      'that are unanswerable',
    )
    const { bytes, heldOutLoss } = fitPublishedFusion(examples, { seed, onProgress: engine.onProgress })
    return { file: 'published.onnx', bytes, examples: examples.length, heldOut: formatLoss(heldOutLoss) }
  },

  async scorer(questions, context, { seed, scorer: { encoder, epochs, ...design } }) {
    const createExamples = encoder === 'reader' ? createTextScorerExamples : createPageScorerExamples
    const examples = await collectExamples('Encoding for the page scorer', questions, context, (documents, question) =>
      createExamples(documents, question, context, createSeededRandom(seed, question.id)),
    )
    requireTwoDocuments(examples, 'page scorer', 'with an answer on one of several pages')
    const { bytes, heldOutAccuracy } = fitScorer(examples, {
      design,
      hyperparameters: { epochs },
      seed,
      onProgress: context.engine.onProgress,
    })
    const heldOut = `right page first in ${round(100 * heldOutAccuracy)}% of pairs`
    return { file: getScorerFileName(encoder), bytes, examples: examples.length, heldOut }
  },
}

/** One document is held out, so examples of each kind must come from two or more. */
function requireTwoDocuments<Example extends { document: string }>(
  examples: Example[],
  head: string,
  kind: string,
): Example[] {
  const { size } = new Set(examples.map(({ document }) => document))
  if (size >= 2) return examples
  throw new PinpageError(
    'invalid_request',
    `The ${head} needs questions ${kind}, on two documents or more; there are ${size === 0 ? 'none' : 'some on only one'}.`,
  )
}

/** The readers' stages run the current fusion head. If it is unusable with the current features, its output is uniform. */
function withFusionFallback(engine: Engine): Engine {
  const fuse: Engine['heads']['fuse'] = (input) =>
    engine.heads.fuse(input).catch((error: unknown) => {
      if (!(error instanceof PinpageError && error.code === 'model_missing')) throw error
      return toFusionOutput(new Float32Array(getRowCount(input.evidence) + 2))
    })
  return { ...engine, heads: { ...engine.heads, fuse } }
}

function createBudgets({ mode, looks, sights }: TrainingPlan): Budgets {
  return {
    pageImages: createBudget(mode === 'fast' ? 0 : looks),
    pageEmbeddings: mode === 'thorough' ? createBudget(sights) : undefined,
  }
}

function getHeadSet(mode: Mode): HeadSet {
  return mode === 'thorough' ? 'sight' : 'text'
}

function formatLoss(loss: number): string {
  return `loss ${loss.toFixed(3)}`
}
