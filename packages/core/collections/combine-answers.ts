import { round, sumBy } from 'es-toolkit'
import type { Answer } from '../answer.ts'
import { compactText } from '../text/terms.ts'

/** `logWeight` is the log of the unnormalised probability that the question means this answer's document. */
export type WeightedAnswer = { answer: Answer; logWeight: number }

/** The probability of the answer, or of a refusal's best guess. */
export function getAnswerProbability({ answered, confidence, alternatives }: Answer): number {
  return answered ? confidence : (alternatives[0]?.confidence ?? 0)
}

/**
 * The first of `ranked`, with its confidence scaled by the probability of the documents that agree with it.
 * So a similar document's answer never replaces the refusal of the likeliest one.
 */
export function combineAnswers(ranked: readonly WeightedAnswer[]): Answer {
  const best = ranked[0]!.answer
  if (!best.answered) return best
  const sumWeights = (items: readonly WeightedAnswer[]): number => sumBy(items, ({ logWeight }) => Math.exp(logWeight))
  const answered = ranked.filter(({ answer }) => answer.answered)
  const agreeing = answered.filter(({ answer }) => compactText(answer.answer!) === compactText(best.answer!))
  const confidence = round((best.confidence * sumWeights(agreeing)) / sumWeights(ranked), 3)
  if (answered.length > 1) return { ...best, confidence, matches: answered.map(({ answer }) => answer) }
  return { ...best, confidence }
}
