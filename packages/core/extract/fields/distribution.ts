import { sortBy, sumBy } from 'es-toolkit'
import type { Citation } from '../../answer.ts'
import type { Location } from '../../ask/candidate.ts'
import { getAnswerKey } from '../../values/answer-key.ts'
import type { ScalarProperty } from '../schema.ts'
import { type TypedValue, toTypedValue } from '../typed-value.ts'
import type { ExtractContext } from '../weights.ts'

/** One printing of a value. */
export type Occurrence = Location & { text: string; probability: number; cite(): Citation[] }

/** A distinct value. Its `occurrences` are in descending order of probability, which they sum to. */
export type Hypothesis = TypedValue & { key: string; probability: number; occurrences: Occurrence[] }

/** `absent`: the document has no value. `missed`: it has one that is not among the `hypotheses`. */
export type Distribution = { hypotheses: Hypothesis[]; absent: number; missed: number }

/** Merges the occurrences of each value. The probability of those that lack the property's type becomes `missed`. */
export function createDistribution(
  { occurrences, absent }: { occurrences: readonly Occurrence[]; absent: number },
  property: ScalarProperty,
  { documents }: ExtractContext,
): Distribution {
  const typed = sortBy(occurrences, [({ probability }) => -probability]).flatMap((occurrence) => {
    const value = toTypedValue(occurrence.text, property, documents.getConventions(occurrence.page.number))
    return value ? [{ occurrence, value }] : []
  })
  const groups = Map.groupBy(typed, ({ value: { value }, occurrence: { text } }) =>
    property.type === 'string' ? getAnswerKey(text).content || text : String(value),
  )
  const hypotheses = Array.from(groups, ([key, group]) => ({
    ...group[0]!.value,
    key,
    probability: sumBy(group, ({ occurrence }) => occurrence.probability),
    occurrences: group.map(({ occurrence }) => occurrence),
  }))
  return {
    hypotheses: sortBy(hypotheses, [({ probability }) => -probability]),
    absent,
    missed: Math.max(0, 1 - absent - sumBy(hypotheses, ({ probability }) => probability)),
  }
}

/** The probability of the likeliest outcome. */
export function getCertainty({ hypotheses: [best], absent }: Distribution): number {
  return Math.max(best?.probability ?? 0, absent)
}
