import { minBy, range, sumBy } from 'es-toolkit'
import { getRowCount, logSumExp, type Matrix, softmax } from '../../core/matrix.ts'
import type { FusionOutput } from '../../core/ports/heads.ts'
import type { OnProgress } from '../../core/progress.ts'
import { toFusionOutput } from '../../heads/heads.ts'
import { createSeededRandom } from '../datasets/random.ts'
import { createLearner, type Hyperparameters } from '../fitting/learner.ts'
import { splitByDocument } from '../fitting/split.ts'
import { toWeights } from '../fitting/tensors.ts'
import { exportHead } from './export.ts'
import { createFusionTask, type DropoutRates, deduplicateVectors, type FusionSample } from './fusion-task.ts'
import { createNetwork } from './networks.ts'
import { computeScaling, type Scaling, standardiseFeatures } from './scaling.ts'

export type FusionExample = {
  document: string
  /** A row for each candidate. A question with no candidates is skipped. */
  evidence: Matrix
  answerable: boolean
  /** For each candidate, whether it is correct. Omitted when the answer text is unknown. */
  isCorrect?: readonly boolean[]
  weight?: number
  /** Required with `vectors`: the question embedding, and the page embedding of each candidate. */
  question?: Float32Array
  pages?: Matrix
}

export type FusionOptions = {
  names: readonly string[]
  /** Whether the head has the trunk over the question's and the pages' vectors. */
  vectors?: boolean
  /** The ensemble size. Each member holds out different documents, so five hold out every question once. */
  members?: number
  dropouts?: Partial<DropoutRates>
  hyperparameters?: Partial<Hyperparameters>
  seed?: number
  onProgress?: OnProgress
}

export type FittedFusion = {
  bytes: Uint8Array
  temperature: number
  heldOutLoss: number
  /** For each example, the output of the member that held out its document, if any. */
  heldOut: (FusionOutput | undefined)[]
}

const HYPERPARAMETERS: Hyperparameters = {
  batchSize: 64,
  getLearningRate: (epoch) => 0.004 * 0.7 ** epoch,
  weightDecay: 0.5,
  epochs: 6,
  earlyStoppingEpochs: 3,
  minStepsPerEpoch: 20,
}
export const DROPOUTS: DropoutRates = { hidden: 0.2, evidence: 0.15, trunk: 0.5 }
const MAX_CONFIDENCE = 1 - 1e-5
/** A log-spaced grid from 0.5 to 4. */
const TEMPERATURES = range(-12, 25).map((step) => 2 ** (step / 12))

export function fitFusion(allExamples: readonly FusionExample[], options: FusionOptions): FittedFusion {
  const { names, vectors = true, members = 5, seed = 0, onProgress } = options
  const hyperparameters = { ...HYPERPARAMETERS, ...options.hyperparameters }
  const random = createSeededRandom(seed)
  const examples = allExamples.filter(({ evidence }) => evidence.values.length > 0)
  const scaling = computeScaling(
    examples.map(({ evidence }) => evidence),
    names,
  )
  const samples = examples.map((example) => ({ example, ...createFusionSample(example, scaling, vectors) }))
  const splits = splitByDocument(samples, members, random)
  const learner = createLearner(
    createFusionTask(samples, { ...DROPOUTS, ...options.dropouts }),
    hyperparameters,
    samples.length,
  )
  const fits = splits.map((split, member) =>
    learner.fit(split, random, (epoch) => {
      const [done, total] = [member * hyperparameters.epochs + epoch, members * hyperparameters.epochs]
      onProgress?.({ task: 'Fitting the fusion head', done, total, unit: 'steps' })
    }),
  )

  const heldOut = splits.flatMap((split, member) =>
    split.heldOut.map((sample, index) => {
      const padded = [...fits[member]!.heldOut[index]!.outputs]
      return { ...sample, logits: [...padded.slice(0, getRowCount(sample.evidence)), ...padded.slice(-2)] }
    }),
  )
  const temperature = minBy(TEMPERATURES, (candidate) => computeConfidenceLoss(candidate, heldOut))!
  const outputs = new Map(
    heldOut.map(({ example, logits }) => [example, toFusionOutput(applyTemperature(logits, temperature))]),
  )
  const bytes = exportHead({
    members: fits.map(({ parameters }) => toWeights(parameters)),
    temperature,
    features: { names, scaling },
    widths: vectors ? { question: examples[0]!.question!.length, pages: examples[0]!.pages!.width } : {},
    network: createNetwork('fusion', vectors),
  })
  return {
    bytes,
    temperature,
    heldOutLoss: computeLoss(temperature, heldOut),
    heldOut: allExamples.map((example) => outputs.get(example)),
  }
}

export function createFusionSample(example: FusionExample, scaling: Scaling, hasTrunk: boolean): FusionSample {
  return {
    document: example.document,
    evidence: standardiseFeatures(example.evidence, scaling),
    targets: getTargets(example),
    weight: example.weight ?? 1,
    vectors: hasTrunk ? deduplicateVectors(example.question!, example.pages!) : undefined,
  }
}

/** For each candidate, then `absent` and `missed`: whether that class is a target. */
export function getTargets({ evidence, answerable, isCorrect }: FusionExample): boolean[] {
  const candidates = range(getRowCount(evidence)).map((row) => answerable && (isCorrect?.[row] ?? true))
  return [...candidates, !answerable, answerable && !isCorrect?.includes(true)]
}

function applyTemperature(logits: number[], temperature: number): number[] {
  return logits.map((logit) => logit / temperature)
}

/**
 * The binary log loss of the best candidate or of `absent`, whichever is more probable. Where several candidates are correct, `computeLoss` would calibrate
 * only the sum of their probabilities, and the reported confidence would be too low.
 */
function computeConfidenceLoss(temperature: number, heldOut: (FusionSample & { logits: number[] })[]): number {
  return sumBy(heldOut, ({ logits, targets, weight }) => {
    const probabilities = softmax(applyTemperature(logits, temperature))
    const [best, absent] = [Math.max(...probabilities.slice(0, -2)), probabilities.at(-2)!]
    const confidence = Math.min(Math.max(best, absent), MAX_CONFIDENCE)
    const isCorrect = best > absent ? targets[probabilities.indexOf(best)] : targets.at(-2)
    return -weight * Math.log(isCorrect ? confidence : 1 - confidence)
  })
}

function computeLoss(temperature: number, heldOut: (FusionSample & { logits: number[] })[]): number {
  const total = sumBy(heldOut, ({ logits, targets, weight }) => {
    const scaled = applyTemperature(logits, temperature)
    return weight * (logSumExp(scaled) - logSumExp(scaled.filter((_, index) => targets[index])))
  })
  return total / sumBy(heldOut, ({ weight }) => weight)
}
