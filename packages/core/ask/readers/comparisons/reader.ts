import { maxBy, uniqBy } from 'es-toolkit'
import { CHANGE_LABEL, TOTAL_LABEL } from '../../../english/document-text.ts'
import { QUESTION_PATTERNS } from '../../../english/questions.ts'
import { type Field, getSpanText, type NumberedPage } from '../../../page.ts'
import { parseValue } from '../../../values/parse-value.ts'
import { locateSpan, type Proposal } from '../../candidate.ts'
import { qualifyFeatureNames } from '../../features.ts'
import type { FieldMatch } from '../fields/match-fields.ts'
import { getStatements } from '../fields/statements.ts'
import { type Reader, type ReaderContext, STAGE_COSTS } from '../reader.ts'
import { findYearHeader, isTableCell, joinHeaders } from '../table-headers.ts'

const MAX_SERIES = 2

/** For "in which year was it larger?", proposes the header of the extreme number in the matching row or column. */
export const comparisonReader: Reader = {
  name: 'comparisons',
  cost: STAGE_COSTS.text,
  sources: ['comparison'],
  featureNames: qualifyFeatureNames('comparison', 'covers within likeness byRow'),
  isApplicable: ({ query }) => query.comparisonDirection !== 0,
  proposeCandidates: compareCells,
}

async function compareCells(context: ReaderContext): Promise<Proposal[]> {
  const { query, documents } = context
  const { matches, words } = await getStatements(context)
  if (words.length === 0) return []
  const expectsYear = QUESTION_PATTERNS.year.test(query.text)
  const parseCell = (page: NumberedPage, { value }: Field): number | undefined => {
    const parsed = parseValue(getSpanText(page.words, value), documents.getConventions(page.number))
    return parsed?.type === 'date' ? undefined : parsed?.amount
  }
  const cellMatches = matches
    .filter(({ page, field }) => isTableCell(field) && parseCell(page, field) !== undefined)
    .map((match) => ({ ...match, isRow: isRowComparison(match, expectsYear) }))
  return uniqBy(cellMatches, ({ page, field, isRow }) => `${page.number} ${getSeriesKey(field, isRow)}`)
    .slice(0, MAX_SERIES)
    .flatMap(({ page, field, isRow, left, above, score }, rank): Proposal[] => {
      const series = page.fields.filter(isTableCell).flatMap((cell) => {
        if (getSeriesKey(cell, isRow) !== getSeriesKey(field, isRow)) return []
        const headers = isRow ? cell.above : [cell.left]
        const name = joinHeaders(page, headers)
        const header = expectsYear ? findYearHeader(page, headers) : headers.at(-1)
        const amount = parseCell(page, cell)
        const isAggregate = TOTAL_LABEL.test(name) || (expectsYear && CHANGE_LABEL.test(name))
        return header && amount !== undefined && !isAggregate ? { header, amount } : []
      })
      if (series.length < 2) return []
      // Accounts print costs as negative numbers, and call the cost of greater magnitude the larger.
      const isCostSeries = series.every(({ amount }) => amount <= 0) && !QUESTION_PATTERNS.signed.test(query.text)
      const direction = isCostSeries ? -query.comparisonDirection : query.comparisonDirection
      const label = isRow ? left : above
      return [
        {
          kind: 'span',
          source: 'comparison',
          ...locateSpan(page, maxBy(series, ({ amount }) => direction * amount)!.header),
          label: label.text,
          score: Math.min(1, score / 2) / (1 + rank),
          features: { covers: label.recall, within: label.precision, likeness: label.similarity, byRow: Number(isRow) },
        },
      ]
    })
}

/** Equal for the cells of one row if `isRow`, otherwise for those of one column. */
function getSeriesKey(field: Field, isRow: boolean): number | undefined {
  return (isRow ? field.left : field.above.at(-1))?.from
}

/** The comparison runs across the years if the query expects a year; otherwise a year only selects the series. */
function isRowComparison({ page, field, left, above }: FieldMatch, expectsYear: boolean): boolean {
  if (findYearHeader(page, field.above)) return expectsYear
  if (findYearHeader(page, [field.left!])) return !expectsYear
  return left.recall * left.precision > above.recall * above.precision
}
