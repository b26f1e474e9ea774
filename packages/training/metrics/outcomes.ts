import type { Labels, QuestionId } from '../datasets/question.ts'

/** A line that `batch` prints. One that failed has no `answered`. */
export type Prediction = {
  id: QuestionId
  answered?: boolean
  answer?: string | null
  items?: string[]
  file?: string
  /** The ranking, with the cited page first. */
  pages?: number[]
  confidence?: number
  askMs?: number
}

export type ScoredQuestion = Labels & { id: QuestionId }
export type Outcome = { labels: Labels; predicted: Omit<Prediction, 'id'> & { answered: boolean } }

/** Pairs by id. A question with no prediction, or with an error, gets whichever outcome is wrong for it. */
export function pairOutcomes(questions: readonly ScoredQuestion[], predictions: readonly Prediction[]): Outcome[] {
  const byId = new Map(predictions.map((prediction) => [prediction.id, prediction]))
  return questions.map((labels) => {
    const found = byId.get(labels.id)
    const answered = found?.answered
    return { labels, predicted: answered === undefined ? { answered: !labels.answerable } : { ...found, answered } }
  })
}

/** False for a question of which only the page is scored. */
export function hasAnswerLabel({ labels }: Outcome): boolean {
  return labels.answers.length > 0 || !labels.answerable
}
