import { nn, numpy as np } from '@jax-js/jax'
import { meanBy } from 'es-toolkit'
import { getRowCount, type Matrix } from '../../core/matrix.ts'
import type { OnProgress } from '../../core/progress.ts'
import { PUBLISHED_DESIGN, type ScorerDesign } from '../../models/scorer/design.ts'
import { encodeScorer } from '../../models/scorer/graph.ts'
import { createSeededRandom } from '../datasets/random.ts'
import { createLearner, type Hyperparameters, type Task } from '../fitting/learner.ts'
import { splitByDocument } from '../fitting/split.ts'
import { stackTensors, toWeights } from '../fitting/tensors.ts'
import { applyScorer, createScorerBatch, initialiseScorer } from './network.ts'

/** An encoder's last hidden state for a question and a page. It is megabytes, so it is read each time it is needed. */
export type StateLoader = () => Matrix

export type ScorerExample = { document: string; positive: StateLoader; negatives: StateLoader[] }

export type ScorerOptions = {
  design?: ScorerDesign
  hyperparameters?: Partial<Hyperparameters>
  seed?: number
  onProgress?: OnProgress
}

/** The paper's. */
const HYPERPARAMETERS: Hyperparameters = {
  batchSize: 64,
  getLearningRate: (epoch) => 1e-4 * 0.8 ** Math.min(epoch, 20),
  betas: [0.9, 0.98],
  epsilon: 1e-9,
  epochs: 100,
  earlyStoppingEpochs: 10,
}
/** The activations of one slice of a batch, which keeps fitting well inside WebAssembly's memory. */
const SLICE_FLOATS = 100_000_000

/** `heldOutAccuracy` is how often the positive page outscores one negative page, on documents that were held out. */
export function fitScorer(
  allExamples: readonly ScorerExample[],
  { design = PUBLISHED_DESIGN, hyperparameters: overrides, seed = 0, onProgress }: ScorerOptions = {},
): { bytes: Uint8Array; heldOutAccuracy: number } {
  const random = createSeededRandom(seed)
  const examples = allExamples.filter(({ negatives }) => negatives.length > 0)
  const [split] = splitByDocument(examples, 1, random)
  const pages = examples.flatMap(({ positive, negatives }) => [positive, ...negatives])
  const tokens = pages.reduce((max, page) => Math.max(max, getRowCount(page())), 0)
  const { width } = pages[0]!()
  const hyperparameters = { ...HYPERPARAMETERS, ...overrides, sliceSize: computeSliceSize(design, tokens, width) }
  const { parameters, heldOut } = createLearner(
    createScorerTask(design, tokens, width),
    hyperparameters,
    examples.length,
  ).fit(split!, random, (done) =>
    onProgress?.({ task: 'Fitting the page scorer', done, total: hyperparameters.epochs, unit: 'steps' }),
  )
  return {
    bytes: encodeScorer(toWeights(parameters), design, 8),
    heldOutAccuracy: meanBy(heldOut, ({ outputs: [positive, negative] }) => Number(positive! > negative!)),
  }
}

function createScorerTask(design: ScorerDesign, tokens: number, width: number): Task<ScorerExample> {
  return {
    initialiseParameters: (random) => initialiseScorer(design, width, random),
    createBatch(examples, random) {
      const pairs = examples.flatMap(({ positive, negatives }) => [
        positive(),
        (random?.pick(negatives) ?? negatives[0]!)(),
      ])
      const batch = createScorerBatch(pairs, tokens, design, random)
      if (!random) return batch
      return {
        ...batch,
        targets: stackTensors(
          examples.map(() => [1 - 0.2 * random.next(), 0.2 * random.next()]),
          [2],
        ),
      }
    },
    forward(parameters, batch) {
      const outputs = applyScorer(parameters, batch, design).reshape([-1, 2])
      if (batch.targets) return { outputs, losses: np.square(outputs.ref.sub(batch.targets.ref)).sum(-1) }
      // Held-out pairs are evaluated by their order, as in the paper. A steep sigmoid breaks ties between epochs.
      return { outputs, losses: nn.sigmoid(outputs.ref.mul(np.array([-50, 50])).sum(-1)) }
    },
  }
}

/** In questions, of two pages each. */
function computeSliceSize({ layers, heads, pooling }: ScorerDesign, tokens: number, width: number): number {
  const fullLayers = pooling === 'mean' ? layers : layers - 1
  const floats = 2 * tokens * (4 * width + fullLayers * (30 * width + 6 * heads * tokens))
  return Math.min(HYPERPARAMETERS.batchSize, 2 ** Math.max(0, Math.floor(Math.log2(SLICE_FLOATS / floats))))
}
