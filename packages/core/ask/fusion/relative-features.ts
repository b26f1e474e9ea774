import { sumBy, uniqBy } from 'es-toolkit'
import { RANGE_CONNECTOR } from '../../english/document-text.ts'
import { parseDate } from '../../values/parse-date.ts'
import { normalizeValue } from '../../values/parse-value.ts'
import type { Candidate, Proposal } from '../candidate.ts'
import type { Features } from '../features.ts'
import type { Query } from '../query/query.ts'

/** Each candidate relative to the others: earliest or latest, largest, or a substring of another. */
export function computeRelativeFeatures(candidates: readonly Candidate[], query: Query): Features[] {
  const dates = candidates.map(({ text, entityKind }) => (entityKind === 'date' ? parseDate(text)?.date : undefined))
  const amounts = candidates.map(({ text, entityKind }) => {
    const value = entityKind === 'amount' ? normalizeValue(text) : undefined
    return value?.type === 'amount' ? value.amount : undefined
  })
  const pageVocabularies = uniqBy(candidates, ({ page }) => page.number).map(
    ({ page }) => new Set(page.words.map(({ text }) => text)),
  )
  return candidates.map(({ text, proposals, entityKind }, index) => {
    const rangeSide = Math.sign(sumBy(proposals, getRangeSide))
    const wholeValues = candidates.filter(
      (other) => other.text !== text && other.proposals.some(({ features }) => features.whole && !features.takesMore),
    )
    const pageCount = pageVocabularies.filter((words) => text.split(' ').every((word) => words.has(word))).length
    return {
      inRange: Math.abs(rangeSide),
      rightSide: rangeSide * query.rangeSide,
      rightExtreme: -getNormalizedRank(dates, index) * query.rangeSide,
      largest: getNormalizedRank(amounts, index),
      pages: Math.log1p(pageCount) - Math.log1p(pageVocabularies.length),
      cutShort: Number(wholeValues.some((other) => other.text.startsWith(text))),
      runsOn: Number(wholeValues.some((other) => text.includes(other.text))),
      sameKind: Math.log(candidates.filter((other) => other.entityKind === entityKind).length),
    }
  })
}

/** From -1 for the minimum of `values` to 1 for the maximum; 0 if the value at `index` is undefined. */
function getNormalizedRank<Value extends string | number>(
  values: readonly (Value | undefined)[],
  index: number,
): number {
  const own = values[index]
  const others = values.filter((value) => value !== undefined && value !== own)
  if (own === undefined || others.length === 0) return 0
  return (2 * others.filter((value) => value! < own).length) / others.length - 1
}

/** 1 for the start of a range such as "3 May to 9 May", -1 for its end, otherwise 0. */
function getRangeSide({ page: { words }, span, text }: Proposal): number {
  if (!span || !/\d/.test(text)) return 0
  const isRange = (connectorIndex: number, otherEnd: readonly number[]): boolean =>
    RANGE_CONNECTOR.test(words[connectorIndex]?.text ?? '') &&
    otherEnd.some((index) => /\d/.test(words[index]?.text ?? ''))
  return Number(isRange(span.to, [span.to + 1, span.to + 2])) - Number(isRange(span.from - 1, [span.from - 2]))
}
