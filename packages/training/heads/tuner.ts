import type { Heads } from '../../core/ports/heads.ts'
import type { Hyperparameters } from '../fitting/learner.ts'

/** A probability for each class of an example, and whether that class is a target. */
export type Prediction = { probabilities: readonly number[]; targets: readonly boolean[] }

export type Tuner<Example> = {
  /** Fine-tunes the current head on some of the tuner's examples, and returns its ONNX file. */
  tune(examples: readonly Example[]): Uint8Array
  predict(heads: Heads, example: Example): Promise<Prediction>
}

/** The epoch count is fixed, so that the held-out labels serve only the comparison. */
export function createTuningHyperparameters(learningRate: number): Hyperparameters {
  return {
    batchSize: 32,
    getLearningRate: (epoch) => learningRate * 0.7 ** epoch,
    epochs: 3,
    earlyStoppingEpochs: Infinity,
    minStepsPerEpoch: 16,
  }
}
