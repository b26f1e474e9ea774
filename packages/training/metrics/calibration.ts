import { range } from 'es-toolkit'
import { hasAnswerLabel, type Outcome, type Prediction, pairOutcomes, type ScoredQuestion } from './outcomes.ts'
import { computePercentage } from './rounding.ts'
import { isAnsweredCorrectly } from './score.ts'

const BIN_COUNT = 10
const CONFIDENCE_THRESHOLD = 0.9

/** Over the answers given. `confidence` (the mean) and `right` are in percent, and null for an empty bin. */
type Bin = { from: number; to: number; answers: number; confidence: number | null; right: number | null }

export type Calibration = {
  bins: Bin[]
  /** The accuracy, in percent, of answers with a confidence of 0.9 or more. */
  rightWhenConfident: number | null
  /** The percentage of correct answers that have that confidence. */
  confidentWhenRight: number | null
}

export function computeCalibration(
  questions: readonly ScoredQuestion[],
  predictions: readonly Prediction[],
): Calibration {
  const answeredOutcomes = pairOutcomes(questions, predictions).filter(
    (outcome) => hasAnswerLabel(outcome) && outcome.predicted.answered && outcome.predicted.confidence !== undefined,
  )
  const bins = range(BIN_COUNT).map((bin) => {
    const binOutcomes = answeredOutcomes.filter(
      (outcome) => Math.min(Math.floor(getConfidence(outcome) * BIN_COUNT), BIN_COUNT - 1) === bin,
    )
    return {
      from: bin / BIN_COUNT,
      to: (bin + 1) / BIN_COUNT,
      answers: binOutcomes.length,
      confidence: computePercentage(binOutcomes, getConfidence),
      right: computePercentage(binOutcomes, isAnsweredCorrectly),
    }
  })
  return {
    bins,
    rightWhenConfident: computePercentage(answeredOutcomes.filter(isConfident), isAnsweredCorrectly),
    confidentWhenRight: computePercentage(answeredOutcomes.filter(isAnsweredCorrectly), isConfident),
  }
}

function getConfidence({ predicted }: Outcome): number {
  return predicted.confidence!
}

function isConfident(outcome: Outcome): boolean {
  return getConfidence(outcome) >= CONFIDENCE_THRESHOLD
}
