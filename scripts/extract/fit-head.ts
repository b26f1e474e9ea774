import { nn, numpy as np } from '@jax-js/jax'
import { range, round, uniq } from 'es-toolkit'
import type { Features } from '../../packages/core/ask/features.ts'
import type { Head } from '../../packages/core/extract/head.ts'
import { createSeededRandom } from '../../packages/training/datasets/random.ts'
import { computeListwiseLoss, MASKED_LOGIT } from '../../packages/training/fitting/layers.ts'
import { createLearner, type Task } from '../../packages/training/fitting/learner.ts'
import { sampleUniform } from '../../packages/training/fitting/noise.ts'
import { createFilledTensor, stackTensors } from '../../packages/training/fitting/tensors.ts'

/** A choice among `rows`, of which those that are true in `targets` are correct. */
export type Example = { rows: Features[]; targets: boolean[] }

export type HeadOptions = { unitCount: number; steps: number; weightDecay: number }

const BATCH_SIZE = 32
const EPOCHS = 10
const DECIMALS = 3

export function fitHead(examples: readonly Example[], { unitCount, steps, weightDecay }: HeadOptions): Head {
  const featureNames = uniq(examples.flatMap(({ rows }) => uniq(rows.flatMap(Object.keys))))
  const [width, height] = [featureNames.length, Math.max(...examples.map(({ rows }) => rows.length))]
  const encoded = examples.map(({ rows, targets }) => ({
    inputs: Float32Array.from(rows.flatMap((row) => featureNames.map((name) => row[name] ?? 0))),
    valid: rows.map(() => 0),
    targets: targets.map((isCorrect) => (isCorrect ? 0 : MASKED_LOGIT)),
  }))
  const task: Task<(typeof encoded)[number]> = {
    initialiseParameters: (random) => ({
      linear: createFilledTensor([width, 1]),
      ...(unitCount > 0 && {
        weights: sampleUniform([width, unitCount], 0.2, random),
        biases: createFilledTensor([unitCount]),
        outputs: sampleUniform([unitCount, 1], 0.3, random),
      }),
    }),
    createBatch: (batch) => ({
      inputs: stackTensors(
        batch.map(({ inputs }) => inputs),
        [height, width],
      ),
      valid: stackTensors(
        batch.map(({ valid }) => valid),
        [height],
        MASKED_LOGIT,
      ),
      targets: stackTensors(
        batch.map(({ targets }) => targets),
        [height],
        MASKED_LOGIT,
      ),
    }),
    forward({ linear, weights, biases, outputs }, batch) {
      const inputs = batch.inputs!.ref.reshape([-1, width])
      let logits = np.matmul(inputs.ref, linear!.ref)
      if (weights)
        logits = logits.add(np.matmul(nn.relu(np.matmul(inputs.ref, weights.ref).add(biases!.ref)), outputs!.ref))
      logits = logits.reshape([-1, height])
      return { outputs: logits.ref, losses: computeListwiseLoss(logits, batch.valid!, batch.targets!) }
    },
  }
  const learner = createLearner(
    task,
    {
      batchSize: BATCH_SIZE,
      epochs: EPOCHS,
      earlyStoppingEpochs: EPOCHS,
      minStepsPerEpoch: steps / EPOCHS,
      weightDecay,
      getLearningRate: (epoch) => (unitCount > 0 ? 0.03 : 0.1) * (1 - epoch / EPOCHS),
    },
    examples.length,
  )
  const { parameters } = learner.fit({ training: encoded, heldOut: [] }, createSeededRandom('head'))
  const getValue = (name: string, index: number): number => round(parameters[name]!.values[index]!, DECIMALS)
  return {
    featureNames,
    linear: range(width).map((index) => getValue('linear', index)),
    units: range(unitCount).map((unit) => ({
      weights: range(width).map((index) => getValue('weights', index * unitCount + unit)),
      bias: getValue('biases', unit),
      output: getValue('outputs', unit),
    })),
  }
}
