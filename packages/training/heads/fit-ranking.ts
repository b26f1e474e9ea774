import { maxBy, meanBy, partition, range } from 'es-toolkit'
import { createMatrix, getRow, getRowCount, type Matrix } from '../../core/matrix.ts'
import type { OnProgress } from '../../core/progress.ts'
import { createSeededRandom, type Random } from '../datasets/random.ts'
import { initialiseParameters } from '../fitting/initialise-parameters.ts'
import { computeListwiseLoss, createArrayOps, MASKED_LOGIT } from '../fitting/layers.ts'
import { createLearner, type Hyperparameters, type Task } from '../fitting/learner.ts'
import { splitByDocument } from '../fitting/split.ts'
import { stackTensors, toWeights } from '../fitting/tensors.ts'
import { exportHead } from './export.ts'
import { applyRankingHead, createNetwork } from './networks.ts'
import { computeScaling, standardiseFeatures } from './scaling.ts'

export type RankingExample = {
  document: string
  /** A row for each passage. */
  features: Matrix
  /** For each passage, whether it holds the answer. A question with no such passage is skipped. */
  isCorrect: readonly boolean[]
  weight?: number
}

export type RankingOptions = { names: readonly string[]; seed?: number; onProgress?: OnProgress }

const HYPERPARAMETERS: Hyperparameters = {
  batchSize: 32,
  getLearningRate: (epoch) => 0.01 * 0.85 ** epoch,
  weightDecay: 0.05,
  epochs: 20,
  earlyStoppingEpochs: 3,
  minStepsPerEpoch: 30,
}
/** A longer list of passages is resampled at each step. */
const MAX_LIST_LENGTH = 128

export function fitRanking(
  allExamples: readonly RankingExample[],
  { names, seed = 0, onProgress }: RankingOptions,
): { bytes: Uint8Array; heldOutLoss: number } {
  const random = createSeededRandom(seed)
  const usable = allExamples.filter(({ isCorrect }) => isCorrect.includes(true) && isCorrect.includes(false))
  const scaling = computeScaling(
    usable.map(({ features }) => features),
    names,
  )
  const examples = usable.map((example) => ({ ...example, features: standardiseFeatures(example.features, scaling) }))
  const [split] = splitByDocument(examples, 1, random)
  const { parameters, heldOut } = createLearner(createRankingTask(examples), HYPERPARAMETERS, examples.length).fit(
    split!,
    random,
    (done) => onProgress?.({ task: 'Fitting the ranking head', done, total: HYPERPARAMETERS.epochs, unit: 'steps' }),
  )
  return {
    bytes: exportHead({
      members: [toWeights(parameters)],
      features: { names, scaling },
      network: createNetwork('ranking'),
    }),
    heldOutLoss: meanBy(heldOut, ({ loss }) => loss) / meanBy(split!.heldOut, ({ weight = 1 }) => weight),
  }
}

export function createRankingTask(allExamples: readonly RankingExample[]): Task<RankingExample> {
  const size = Math.min(MAX_LIST_LENGTH, maxBy(allExamples, ({ isCorrect }) => isCorrect.length)!.isCorrect.length)
  const { width } = allExamples[0]!.features
  return {
    initialiseParameters: (random) => initialiseParameters((ops) => applyRankingHead(ops, width), random),
    createBatch(examples, random = createSeededRandom(0)) {
      const lists = examples.map((example) => samplePassages(example, size, random))
      return {
        features: stackTensors(
          lists.map(({ features }) => features),
          [size, width],
        ),
        validMask: stackTensors(
          lists.map(({ validMask }) => validMask),
          [size],
          MASKED_LOGIT,
        ),
        targetMask: stackTensors(
          lists.map(({ targetMask }) => targetMask),
          [size],
          MASKED_LOGIT,
        ),
        weights: stackTensors(
          examples.map(({ weight = 1 }) => [weight]),
          [],
        ),
      }
    },
    forward(parameters, batch) {
      const outputs = applyRankingHead(createArrayOps(parameters, batch), batch.features!).reshape([-1, size])
      return {
        outputs,
        losses: computeListwiseLoss(outputs, batch.validMask!, batch.targetMask!).mul(batch.weights!.ref),
      }
    },
  }
}

/** Sampled softmax: each logit is offset by the log of the inverse sampling rate of its class. */
function samplePassages(
  { features, isCorrect }: RankingExample,
  size: number,
  random: Random,
): { features: Float32Array; validMask: number[]; targetMask: number[] } {
  const [positives, negatives] = partition(range(getRowCount(features)), (row) => isCorrect[row]!)
  const drawRows = (rows: number[], maxCount: number): { row: number; logitOffset: number }[] => {
    const drawn = rows.length > maxCount ? random.sample(rows, maxCount) : rows
    return drawn.map((row) => ({ row, logitOffset: Math.log(rows.length / drawn.length) }))
  }
  const drawnPositives = drawRows(positives, Math.max(size - negatives.length, Math.floor(size / 4), 1))
  const drawn = [...drawnPositives, ...drawRows(negatives, size - drawnPositives.length)]
  return {
    features: createMatrix(
      drawn.map(({ row }) => getRow(features, row)),
      features.width,
    ).values,
    validMask: drawn.map(({ logitOffset }) => logitOffset),
    targetMask: drawnPositives.map(({ logitOffset }) => logitOffset),
  }
}
