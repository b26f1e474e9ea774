import { basename } from 'node:path'
import { median, partition } from 'es-toolkit'
import { computeAnls, isCorrectAnswer } from './matching.ts'
import { hasAnswerLabel, type Outcome, type Prediction, pairOutcomes, type ScoredQuestion } from './outcomes.ts'
import { computePercentage, roundHalfEven } from './rounding.ts'

/** Rates are in percent. A metric is null when it applies to no question. */
export type Scores = {
  questions: number
  /** Answerable questions with an evidence page first. */
  page1: number | null
  /** Answerable questions with an evidence page among the first five. */
  page5: number | null
  /** DocVQA's similarity over answerable questions. A refusal scores 0. */
  anls: number | null
  /** Accuracy on the same questions. */
  right: number | null
  /** Accuracy of the answers given, including those to unanswerable questions. */
  precision: number | null
  /** List questions whose items are all correct, with none extra. */
  lists: number | null
  /** Unanswerable questions that got no answer. */
  refused: number | null
  /** Matthews correlation between refusing and being unanswerable. */
  refusalMcc: number | null
  askMsMedian: number | null
}

export function computeScores(questions: readonly ScoredQuestion[], predictions: readonly Prediction[]): Scores {
  const outcomes = pairOutcomes(questions, predictions)
  const [answerable, unanswerable] = partition(outcomes, ({ labels }) => labels.answerable)
  const withAnswers = answerable.filter(hasAnswerLabel)
  const answeredOutcomes = outcomes.filter((outcome) => hasAnswerLabel(outcome) && outcome.predicted.answered)
  const lists = outcomes.filter(({ labels }) => labels.items)
  const times = outcomes.flatMap(({ predicted }) => predicted.askMs ?? [])
  return {
    questions: outcomes.length,
    page1: computePercentage(answerable, (outcome) => hasPageWithin(outcome, 1)),
    page5: computePercentage(answerable, (outcome) => hasPageWithin(outcome, 5)),
    anls: computePercentage(
      withAnswers,
      ({ labels, predicted }) => predicted.answered && computeAnls(predicted.answer, labels.answers),
    ),
    right: computePercentage(withAnswers, isAnsweredCorrectly),
    precision: computePercentage(answeredOutcomes, isAnsweredCorrectly),
    lists: computePercentage(lists, hasAllItems),
    refused: computePercentage(unanswerable, isRefused),
    refusalMcc: answerable.length && unanswerable.length ? computeRefusalMcc(answerable, unanswerable) : null,
    askMsMedian: times.length ? roundHalfEven(median(times)) : null,
  }
}

export function isAnsweredCorrectly({ labels, predicted }: Outcome): boolean {
  return (
    predicted.answered && isInLabelledFile({ labels, predicted }) && isCorrectAnswer(predicted.answer, labels.answers)
  )
}

/** Compares names, since a label's path is relative to its set. */
function isInLabelledFile({ labels, predicted }: Outcome): boolean {
  return labels.file === undefined || basename(labels.file) === basename(predicted.file ?? '')
}

function isRefused({ predicted }: Outcome): boolean {
  return !predicted.answered
}

function hasPageWithin(outcome: Outcome, rank: number): boolean {
  const {
    labels,
    predicted: { pages = [] },
  } = outcome
  return isInLabelledFile(outcome) && pages.slice(0, rank).some((page) => labels.pages.includes(page))
}

function hasAllItems({ labels: { items = [] }, predicted }: Outcome): boolean {
  const predictedItems = predicted.items ?? []
  return predictedItems.length === items.length && items.every((item) => isCorrectAnswer(item, predictedItems))
}

function computeRefusalMcc(answerable: Outcome[], unanswerable: Outcome[]): number {
  const truePositives = unanswerable.filter(isRefused).length
  const falsePositives = answerable.filter(isRefused).length
  const falseNegatives = unanswerable.length - truePositives
  const trueNegatives = answerable.length - falsePositives
  const margins = (truePositives + falsePositives) * (trueNegatives + falseNegatives)
  const denominator = Math.sqrt(margins * answerable.length * unanswerable.length)
  return (
    denominator && roundHalfEven((truePositives * trueNegatives - falsePositives * falseNegatives) / denominator, 3)
  )
}
