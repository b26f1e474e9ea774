import type { Answer } from '../../answer.ts'
import { compactText } from '../../text/terms.ts'
import type { ScoredCandidate } from '../candidate.ts'
import { citeCandidate } from './citation.ts'
import { roundConfidence } from './create-answer.ts'

const MAX_ALTERNATIVES = 3
const MIN_PROBABILITY = 0.15
// The lower threshold applies to an entity of the answer's kind that the text reader gives a high probability.
const MIN_SUPPORTED_PROBABILITY = 0.03
const MIN_READER_PROBABILITY = 0.5

/** The `others` that compete with `best`, after `best` itself if it is only a guess. */
export function listAlternatives(
  best: ScoredCandidate,
  others: readonly ScoredCandidate[],
  { isGuess = false } = {},
): Answer['alternatives'] {
  return [
    ...(isGuess ? [best] : []),
    ...others.filter((other) => other.kind === best.kind && isAlternative(other, best)),
  ]
    .slice(0, MAX_ALTERNATIVES)
    .map((other) => ({
      answer: other.text,
      confidence: roundConfidence(other.probability),
      citations: citeCandidate(other),
    }))
}

function isAlternative(other: ScoredCandidate, best: ScoredCandidate): boolean {
  const [a, b] = [compactText(other.text), compactText(best.text)]
  // A longer or shorter span of the same words is the same answer.
  if (other.page.number === best.page.number && (a.includes(b) || b.includes(a))) return false
  const isSupported =
    other.entityKind === best.entityKind &&
    other.proposals.some(({ features: { share = 0, overNone = 0 } }) => share * overNone >= MIN_READER_PROBABILITY)
  return other.probability >= (isSupported ? MIN_SUPPORTED_PROBABILITY : MIN_PROBABILITY)
}
