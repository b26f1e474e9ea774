import { maxBy, uniqBy } from 'es-toolkit'
import type { NumberedPage } from '../../../page.ts'
import { YEAR } from '../../../values/entities.ts'
import type { Candidate, Proposal } from '../../candidate.ts'
import type { Features } from '../../features.ts'
import type { Query } from '../../query/query.ts'
import { isDominatedCell, isNamedLabel, isTableMatch } from './dominated-cells.ts'
import { type FieldMatch, type LabelMatch, matchLabelTerms } from './match-fields.ts'

export const CELL_FEATURE_NAMES = [
  'present recall rowRecall rowPrecision columnRecall columnPrecision behind ties',
  'dominated otherYear exact otherExact',
]

/**
 * For each candidate, whichever reader proposed it: how well the headings of its table cell match the query, relative
 * to the other cells of the candidates' pages. A reader of serialised rows often takes a neighbour of the named cell.
 */
export function computeCellFeatures(candidates: readonly Candidate[], query: Query): Features[] {
  const pages = uniqBy(
    candidates.flatMap(({ proposals }) => proposals.map(({ page }) => page)),
    ({ number }) => number,
  )
  const cells = pages.flatMap((page) => matchBodyCells(page, query))
  const maxRecall = cells.reduce((max, { recallWithSection }) => Math.max(max, recallWithSection), 0)
  const bestCells = cells.filter(({ recallWithSection }) => recallWithSection === maxRecall)
  const exactCells = bestCells.filter(({ left, above }) => isNamedHeading(left, query) && isNamedHeading(above, query))
  const bestCellCount = uniqBy(bestCells, ({ page, field }) => `${page.number} ${field.value.from}`).length
  return candidates.map(({ kind, proposals }): Features => {
    const ownCells = kind === 'span' ? cells.filter((cell) => proposals.some((own) => isInCell(own, cell))) : []
    const exactCell = ownCells.find((cell) => exactCells.includes(cell))
    const cell = exactCell ?? maxBy(ownCells, ({ recallWithSection }) => recallWithSection)
    const otherExact = Number(exactCells.length > 0 && !exactCell)
    if (!cell) return { otherExact }
    const { left, above, recallWithSection } = cell
    return {
      present: 1,
      recall: recallWithSection,
      rowRecall: left.recall,
      rowPrecision: left.precision,
      columnRecall: above.recall,
      columnPrecision: above.precision,
      behind: maxRecall - recallWithSection,
      ties: recallWithSection === maxRecall ? Math.log(bestCellCount) : 0,
      dominated: Number(isDominatedCell(cell, cells, query)),
      otherYear: Number(hasOtherYear(cell, query)),
      exact: exactCell ? 1 / bestCellCount : 0,
      otherExact,
    }
  })
}

function matchBodyCells(page: NumberedPage, query: Query): FieldMatch[] {
  // A subheading is also a field, labelled by the merged heading above it.
  const headingStarts = new Set(page.fields.map(({ above }) => above.at(-1)?.from))
  return matchLabelTerms(page, query).filter(
    (match) => isTableMatch(match) && !headingStarts.has(match.field.value.from),
  )
}

function isInCell({ page, span }: Proposal, cell: FieldMatch): boolean {
  const { from, to } = cell.field.value
  return span !== undefined && page.number === cell.page.number && from <= span.from && span.to <= to
}

/** A heading such as "Dec. 31, 2024" is named by its year alone. */
function isNamedHeading(label: LabelMatch, query: Query): boolean {
  return isNamedLabel(label) || (label.text.match(YEAR)?.some((year) => query.text.includes(year)) ?? false)
}

function hasOtherYear({ left, above }: FieldMatch, query: Query): boolean {
  const years = query.text.match(YEAR) && `${left.text} ${above.text}`.match(YEAR)
  return years?.every((year) => !query.text.includes(year)) ?? false
}
