import {
  hashNgrams,
  NGRAM_BUCKET_COUNT,
  QUESTION_CLASSES,
  type QuestionClass,
} from '../../core/ask/query/question-kind.ts'
import { softmax } from '../../core/matrix.ts'
import { createSeededRandom } from '../datasets/random.ts'
import { toWeights } from '../fitting/tensors.ts'
import { exportHead } from './export.ts'

export type KindExample = { question: string; label: QuestionClass }

const EPOCHS = 8
const LEARNING_RATE = 0.5
const INITIAL_SQUARED_GRADIENT = 0.1
const NGRAM_DROPOUT = 0.2
// The last iterate depends on the last few examples, so the result is the mean of the weights after these epochs.
const AVERAGED_EPOCHS = 6

/** Fits the kind head by AdaGrad. A step touches only its question's buckets, which the dense learner cannot do. */
export function fitKind(examples: readonly KindExample[], seed = 0): Uint8Array {
  const random = createSeededRandom(seed)
  const classCount = QUESTION_CLASSES.length
  const weights = new Float32Array(classCount * NGRAM_BUCKET_COUNT)
  const squaredGradients = new Float32Array(weights.length).fill(INITIAL_SQUARED_GRADIENT)
  const meanWeights = new Float32Array(weights.length)
  const vectors = examples.map(({ question, label }) => ({ entries: [...hashNgrams(question)], label }))
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const { entries, label } of random.shuffle(vectors)) {
      const kept = entries.flatMap(([bucket, value]) =>
        random.bernoulli(NGRAM_DROPOUT) ? [] : { bucket, value: value / (1 - NGRAM_DROPOUT) },
      )
      const logits = QUESTION_CLASSES.map((_, row) =>
        kept.reduce((logit, { bucket, value }) => logit + weights[row * NGRAM_BUCKET_COUNT + bucket]! * value, 0),
      )
      for (const [row, probability] of softmax(logits).entries()) {
        const error = probability - Number(QUESTION_CLASSES[row] === label)
        for (const { bucket, value } of kept) {
          const index = row * NGRAM_BUCKET_COUNT + bucket
          squaredGradients[index]! += (error * value) ** 2
          weights[index]! -= (LEARNING_RATE * error * value) / Math.sqrt(squaredGradients[index]!)
        }
      }
    }
    if (epoch >= EPOCHS - AVERAGED_EPOCHS)
      for (let index = 0; index < weights.length; index++) meanWeights[index]! += weights[index]! / AVERAGED_EPOCHS
  }
  const parameters = {
    'classes.weight': { shape: [classCount, NGRAM_BUCKET_COUNT], values: meanWeights },
    // Every question has a length bucket, which serves as the bias.
    'classes.bias': { shape: [classCount], values: new Float32Array(classCount) },
  }
  return exportHead({
    members: [toWeights(parameters)],
    widths: { question: NGRAM_BUCKET_COUNT },
    bits: 8,
    network: (ops, { question }) => ops.linear(question, 'classes', classCount),
  })
}
