import { sortBy, sumBy } from 'es-toolkit'
import { overlaps } from '../../page.ts'
import { parseNumber } from '../../values/parse-number.ts'
import { type Distribution, getCertainty, type Occurrence } from './distribution.ts'

// One printed amount can be both the total and the amount due. Other values seldom serve two fields.
const SHARED_WORDS_ODDS = { amount: 0.25, other: 0.02 }

/** In descending order of certainty, each field claims the words of its value, which become improbable for the rest. */
export function assignFields(distributions: readonly Distribution[]): Distribution[] {
  const assigned = [...distributions]
  const claims: Occurrence[] = []
  for (const [index, unassigned] of sortBy([...distributions.entries()], [([, other]) => -getCertainty(other)])) {
    const distribution = discountClaims(unassigned, claims)
    const [best] = distribution.hypotheses
    if (best && best.probability > distribution.absent) {
      // A value that is likelier than not claims its words in full.
      claims.push({ ...best.occurrences[0]!, probability: Math.min(1, 2 * best.probability) })
    }
    assigned[index] = distribution
  }
  return assigned
}

function discountClaims({ hypotheses, absent, missed }: Distribution, claims: readonly Occurrence[]): Distribution {
  const discounted = hypotheses.map((hypothesis) => {
    const sharedOdds =
      parseNumber(hypothesis.occurrences[0]!.text)?.type === 'amount'
        ? SHARED_WORDS_ODDS.amount
        : SHARED_WORDS_ODDS.other
    const occurrences = hypothesis.occurrences.map((occurrence) => {
      const claim = claims.find((other) => isSameOccurrence(other, occurrence))
      const factor = 1 - (claim?.probability ?? 0) * (1 - sharedOdds)
      return { ...occurrence, probability: occurrence.probability * factor }
    })
    const retained =
      sumBy(occurrences, ({ probability }) => probability) /
      (sumBy(hypothesis.occurrences, ({ probability }) => probability) || 1)
    return {
      ...hypothesis,
      probability: hypothesis.probability * retained,
      occurrences: sortBy(occurrences, [({ probability }) => -probability]),
    }
  })
  const total = absent + missed + sumBy(discounted, ({ probability }) => probability) || 1
  const normalized = discounted.map((hypothesis) => ({ ...hypothesis, probability: hypothesis.probability / total }))
  return {
    hypotheses: sortBy(normalized, [({ probability }) => -probability]),
    absent: absent / total,
    missed: missed / total,
  }
}

/** A part of another field's value is not the same, as a city in an address or the currency in an amount. */
function isSameOccurrence(a: Occurrence, b: Occurrence): boolean {
  return a.page.number === b.page.number && a.text === b.text && Boolean(a.span && b.span && overlaps(a.span, b.span))
}
