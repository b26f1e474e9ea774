import { numpy as np } from '@jax-js/jax'
import { meanBy } from 'es-toolkit'
import type { OnProgress } from '../../core/progress.ts'
import { createSeededRandom } from '../datasets/random.ts'
import { initialiseParameters } from '../fitting/initialise-parameters.ts'
import { createArrayOps } from '../fitting/layers.ts'
import { createLearner, type Hyperparameters, type Task } from '../fitting/learner.ts'
import { splitByDocument } from '../fitting/split.ts'
import { stackTensors, toWeights } from '../fitting/tensors.ts'
import { exportHead } from './export.ts'
import { applyCrossAttentionHead, type Ops } from './networks.ts'

export type PublishedExample = { document: string; question: Float32Array; page: Float32Array; answerable: boolean }

export type PublishedOptions = {
  /** Defaults to cross-attention. Set it to fit a baseline. */
  network?: <T>(ops: Ops<T>, question: T, page: T) => T
  seed?: number
  onProgress?: OnProgress
}

/** As published. The epoch with the lowest held-out loss is kept. */
const HYPERPARAMETERS: Hyperparameters = {
  batchSize: 64,
  getLearningRate: () => 1e-3,
  epochs: 20,
  earlyStoppingEpochs: 20,
}

export function fitPublishedFusion(
  examples: readonly PublishedExample[],
  { network = applyCrossAttentionHead, seed = 0, onProgress }: PublishedOptions = {},
): { bytes: Uint8Array; heldOutLoss: number } {
  const random = createSeededRandom(seed)
  const [split] = splitByDocument(examples, 1, random)
  const widths = { question: examples[0]!.question.length, pages: examples[0]!.page.length }
  const task: Task<PublishedExample> = {
    initialiseParameters: () => initialiseParameters((ops) => network(ops, widths.question, widths.pages), random),
    createBatch: (batchExamples) => ({
      question: stackTensors(
        batchExamples.map(({ question }) => question),
        [1, widths.question],
      ),
      page: stackTensors(
        batchExamples.map(({ page }) => page),
        [1, widths.pages],
      ),
      signs: stackTensors(
        batchExamples.map(({ answerable }) => [answerable ? 1 : -1]),
        [],
      ),
    }),
    forward(parameters, batch) {
      const outputs = network(createArrayOps(parameters, batch), batch.question!, batch.page!).reshape([-1])
      return { outputs, losses: np.logaddexp(outputs.ref.mul(batch.signs!.ref), 0) }
    },
  }
  const { parameters, heldOut } = createLearner(task, HYPERPARAMETERS, examples.length).fit(split!, random, (done) =>
    onProgress?.({ task: 'Fitting the published fusion head', done, total: HYPERPARAMETERS.epochs, unit: 'steps' }),
  )
  return {
    bytes: exportHead({
      members: [toWeights(parameters)],
      widths,
      network: (ops, { question, pages }) => network(ops, question, pages),
    }),
    heldOutLoss: meanBy(heldOut, ({ loss }) => loss),
  }
}
