import { mean, meanBy, sumBy } from 'es-toolkit'
import type { Prediction } from './tuner.ts'

/** One head's predictions for one question, one for each stage of readers. */
export type QuestionPredictions = readonly Prediction[]

export type HeadScore = { loss: number; correctCount: number }

export type Comparison = {
  current: HeadScore
  tuned: HeadScore
  /** The decrease in the mean loss that this sample can distinguish from noise. */
  margin: number
  isImprovement: boolean
}

/** Student's one-sided 95% quantiles, from one degree of freedom. The last is an upper bound for larger samples. */
const T_QUANTILES = [6.31, 2.92, 2.35, 2.13, 2.02, 1.94, 1.89, 1.86, 1.83, 1.81]
/** Added to the sum of squared deviations, since a few similar questions underestimate the variance. In nats squared. */
const PRIOR_SQUARED_DEVIATION = 1
/** It limits the influence of one question. */
const MIN_PROBABILITY = 1e-4

/** A paired t-test of two heads' losses on the same two or more questions. */
export function compareHeads(
  pairs: readonly { current: QuestionPredictions; tuned: QuestionPredictions }[],
): Comparison {
  const [current, tuned] = [scoreHead(pairs.map((pair) => pair.current)), scoreHead(pairs.map((pair) => pair.tuned))]
  const gains = pairs.map((pair) => computeLoss(pair.current) - computeLoss(pair.tuned))
  const [meanGain, degreesOfFreedom] = [mean(gains), gains.length - 1]
  const variance = (PRIOR_SQUARED_DEVIATION + sumBy(gains, (gain) => (gain - meanGain) ** 2)) / degreesOfFreedom
  const margin = (T_QUANTILES[degreesOfFreedom - 1] ?? T_QUANTILES.at(-1)!) * Math.sqrt(variance / gains.length)
  return { current, tuned, margin, isImprovement: meanGain > margin && tuned.correctCount >= current.correctCount }
}

function scoreHead(questions: readonly QuestionPredictions[]): HeadScore {
  const isCorrect = ({ probabilities, targets }: Prediction): boolean =>
    targets[probabilities.indexOf(Math.max(...probabilities))] === true
  return {
    loss: meanBy(questions, computeLoss),
    correctCount: questions.filter((stages) => isCorrect(stages.at(-1)!)).length,
  }
}

function computeLoss(stages: QuestionPredictions): number {
  return meanBy(stages, ({ probabilities, targets }) => {
    const targetProbability = sumBy(probabilities, (probability, index) => (targets[index] ? probability : 0))
    return -Math.log(Math.min(1, Math.max(MIN_PROBABILITY, targetProbability)))
  })
}
