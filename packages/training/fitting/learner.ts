// jax-js frees an array as it is used, unless `.ref` increments its reference count. While `jit` traces a function nothing is allocated,
// so traced code may take references freely.

import { grad, jit, numpy as np, tree } from '@jax-js/jax'
import { chunk, mapValues, sum } from 'es-toolkit'
import { PinpageError } from '../../core/errors.ts'
import type { Random } from '../datasets/random.ts'
import type { Split } from './split.ts'
import { createFilledTensor, type Tensors } from './tensors.ts'

export type Arrays = Record<string, np.Array>

export type Task<Example> = {
  initialiseParameters(random: Random): Tensors
  /** Every batch has the same shapes, so that it is compiled once. `random`, for dropout, is passed only in training. */
  createBatch(examples: Example[], random?: Random): Tensors
  /** A row of outputs, and a loss, for each example. */
  forward(parameters: Arrays, batch: Arrays): { outputs: np.Array; losses: np.Array }
}

/** For AdamW: Adam with decoupled weight decay. */
export type Hyperparameters = {
  /** A power of two. */
  batchSize: number
  /** Where a batch is too large for memory, its gradient is accumulated over slices of this size, a power of two. */
  sliceSize?: number
  getLearningRate(epoch: number): number
  betas?: [number, number]
  epsilon?: number
  weightDecay?: number
  epochs: number
  /** Fitting stops after this many epochs with no improvement in the held-out loss. */
  earlyStoppingEpochs: number
  /** A small training set is repeated within an epoch to reach this many steps. */
  minStepsPerEpoch?: number
}

export type Evaluation = { outputs: Float32Array; loss: number }

export type Learner<Example> = {
  /**
   * The parameters of the epoch with the lowest held-out loss, and their evaluation on each held-out example. With no
   * held-out examples, the last epoch's. `pretrained` replaces the initial parameters of the same names.
   */
  fit(
    split: Split<Example> & { pretrained?: Tensors },
    random: Random,
    onEpoch?: (epochCount: number) => void,
  ): { parameters: Tensors; heldOut: Evaluation[] }
}

type OptimiserState = { parameters: Arrays; means: Arrays; squares: Arrays }

/** `exampleCount` caps the batch size, so that a batch is never mostly duplicates. */
export function createLearner<Example>(
  task: Task<Example>,
  hyperparameters: Hyperparameters,
  exampleCount: number,
): Learner<Example> {
  const batchSize = Math.min(hyperparameters.batchSize, 2 ** Math.ceil(Math.log2(exampleCount)))
  const sliceSize = Math.min(hyperparameters.sliceSize ?? batchSize, batchSize)
  const { betas = [0.9, 0.999], epsilon = 1e-8, weightDecay = 0, minStepsPerEpoch: fewestSteps = 1 } = hyperparameters
  const forward = jit(task.forward)
  const computeGradients = jit(
    grad((parameters: Arrays, batch: Arrays) => task.forward(parameters, batch).losses.sum().div(batchSize)),
  )
  const step = jit(
    (state: OptimiserState, gradients: Arrays, rate: np.Array, correctedRate: np.Array): OptimiserState => {
      const means = mapValues(gradients, (gradient, name) =>
        computeMovingAverage(state.means[name]!, gradient.ref, betas[0]),
      )
      const squares = mapValues(gradients, (gradient, name) =>
        computeMovingAverage(state.squares[name]!, np.square(gradient), betas[1]),
      )
      const parameters = mapValues(state.parameters, (value, name) => {
        const update = means[name]!.ref.div(np.sqrt(squares[name]!.ref).add(epsilon)).mul(correctedRate.ref)
        return value.mul(rate.ref.mul(-weightDecay).add(1)).sub(update)
      })
      return { parameters, means, squares }
    },
  )

  const accumulateGradients = (parameters: Arrays, examples: Example[], random: Random): Arrays => {
    let total: Arrays | undefined
    for (const slice of chunk(repeatToLength(examples, batchSize), sliceSize)) {
      const gradients = computeGradients(tree.ref(parameters), toArrays(task.createBatch(slice, random)))
      total = forceEvaluation(total ? mapValues(total, (gradient, name) => gradient.add(gradients[name]!)) : gradients)
    }
    return total!
  }

  const evaluate = (parameters: Arrays, examples: Example[]): Evaluation[] =>
    chunk(examples, sliceSize).flatMap((slice) => {
      const { outputs, losses } = toTensors(
        forward(tree.ref(parameters), toArrays(task.createBatch(repeatToLength(slice, sliceSize)))),
      )
      const width = outputs!.values.length / sliceSize
      return slice.map((_, index) => ({
        outputs: outputs!.values.slice(index * width, (index + 1) * width),
        loss: losses!.values[index]!,
      }))
    })

  return {
    fit({ training: fitted, heldOut, pretrained }, random, onEpoch) {
      const initial = { ...task.initialiseParameters(random), ...pretrained }
      const zeros = mapValues(initial, ({ shape }) => createFilledTensor(shape))
      let state: OptimiserState = { parameters: toArrays(initial), means: toArrays(zeros), squares: toArrays(zeros) }
      let best = { parameters: initial, heldOut: [] as Evaluation[], loss: Infinity, epoch: 0 }
      const passCount = Math.ceil(fewestSteps / Math.ceil(fitted.length / batchSize))
      for (
        let epoch = 0, steps = 1;
        epoch < hyperparameters.epochs && epoch - best.epoch <= hyperparameters.earlyStoppingEpochs;
        epoch++
      ) {
        const order = Array.from({ length: passCount }, () => random.shuffle(fitted)).flat()
        const rate = hyperparameters.getLearningRate(epoch)
        for (let index = 0; index < order.length; index += batchSize, steps++) {
          // The last batch overlaps the previous one, so that a few remaining examples do not determine a whole step.
          const examples = order.slice(Math.max(0, Math.min(index, order.length - batchSize)), index + batchSize)
          const correctedRate = (rate * Math.sqrt(1 - betas[1] ** steps)) / (1 - betas[0] ** steps)
          const gradients = accumulateGradients(state.parameters, examples, random)
          state = step(state, gradients, np.array(rate), np.array(correctedRate))
          forceEvaluation(state.parameters)
        }
        const evaluations = evaluate(state.parameters, heldOut)
        const loss = sum(evaluations.map((evaluation) => evaluation.loss))
        if (loss < best.loss || heldOut.length === 0) {
          best = { parameters: toTensors(tree.ref(state.parameters)), heldOut: evaluations, loss, epoch }
        }
        onEpoch?.(epoch + 1)
      }
      tree.dispose(state)
      if (best.loss === Infinity) throw new PinpageError('internal', 'Fitting failed: the loss is not a finite number.')
      return best
    },
  }
}

function repeatToLength<Example>(examples: Example[], length: number): Example[] {
  return Array.from({ length }, (_, index) => examples[index % examples.length]!)
}

/** Evaluation is lazy, and a pending operation retains its buffers until its result is read. */
function forceEvaluation(arrays: Arrays): Arrays {
  for (const array of Object.values(arrays)) array.ref.dataSync()
  return arrays
}

function computeMovingAverage(average: np.Array, sample: np.Array, decay: number): np.Array {
  return average.mul(decay).add(sample.mul(1 - decay))
}

function toArrays(tensors: Tensors): Arrays {
  return mapValues(tensors, ({ values, shape }) => np.array(values as Float32Array<ArrayBuffer>, { shape }))
}

function toTensors(arrays: Arrays): Tensors {
  return mapValues(arrays, (array) => ({ shape: array.shape, values: array.dataSync() as Float32Array }))
}
