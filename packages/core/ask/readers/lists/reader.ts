import { QUESTION_PATTERNS } from '../../../english/questions.ts'
import { type NumberedPage, overlaps, type Span } from '../../../page.ts'
import { YEAR } from '../../../values/entities.ts'
import { locateSpan, type Proposal } from '../../candidate.ts'
import { type Features, qualifyFeatureNames } from '../../features.ts'
import { isKindPlausible } from '../../query/question-kind.ts'
import { measureOverlap } from '../../query/term-overlap.ts'
import { type Reader, type ReaderContext, STAGE_COSTS } from '../reader.ts'
import { isTableCell, joinHeaders } from '../table-headers.ts'
import {
  findRequestedYears,
  getRowCells,
  listReferencedValues,
  listRowLabels,
  listYearHeaders,
  MIN_LABEL_PRECISION,
} from './table-lists.ts'

const MAX_ITEMS = 20
const MAX_YEAR_PAGES = 2

/** Proposes a table's cells or headers as a list, if the query asks for several. */
export const listReader: Reader = {
  name: 'lists',
  cost: STAGE_COSTS.derived,
  sources: ['list'],
  featureNames: qualifyFeatureNames('list', 'years namedCells referencedCells rowLabels'),
  isApplicable: ({ fusion, query }) => fusion.candidates.length > 0 && isKindPlausible(query, 'list'),
  async proposeCandidates(context) {
    const { text, comparisonDirection } = context.query
    return QUESTION_PATTERNS.year.test(text) && comparisonDirection === 0
      ? proposeYears(context)
      : proposeCells(context)
  },
}

/** The years that head the columns or the rows of the table on the best page that has one. */
function proposeYears({ query, retrieval, fusion: { candidates } }: ReaderContext): Proposal[] {
  const matchesField = candidates.some(({ proposals }) =>
    proposals.some(({ source, features }) => source === 'field' && features.covers! > 0),
  )
  if (!matchesField && !QUESTION_PATTERNS.table.test(query.text)) return []
  const proposalPages = candidates.flatMap(({ proposals }) => proposals.map(({ page }) => page))
  return retrieval.pages
    .slice(0, MAX_YEAR_PAGES)
    .flatMap((pageNumber) => proposalPages.find(({ number }) => number === pageNumber) ?? [])
    .flatMap((page) => listYearHeaders(page).flatMap((items) => proposeList(page, items, { years: 1 })))
    .slice(0, 1)
}

/** Values or row labels from the table of the best candidate that is a table cell. */
function proposeCells({ query, fusion: { candidates } }: ReaderContext): Proposal[] {
  const [match] = candidates.flatMap(({ proposals }) => {
    const { page, span } = proposals.find(({ source }) => source === 'field') ?? {}
    const cell = page?.fields.filter(isTableCell).find(({ value }) => overlaps(value, span!))
    return cell ? [{ page: page!, cell }] : []
  })
  if (!match) return []
  const { page, cell } = match
  const years = findRequestedYears(query)
  if (years) {
    const row = getRowCells(page, cell)
    const values = years.map((year) => row.find(({ above }) => joinHeaders(page, above).includes(year))?.value)
    const { precision } = measureOverlap(query, joinHeaders(page, [cell.left]))
    return precision >= MIN_LABEL_PRECISION ? proposeList(page, values, { namedCells: precision }) : []
  }
  const referencedCells = proposeList(page, listReferencedValues(page, cell, query), { referencedCells: 1 })
  if (query.text.match(YEAR)) return referencedCells
  return [...referencedCells, ...proposeList(page, listRowLabels(page, cell, query), { rowLabels: 1 })]
}

function proposeList(page: NumberedPage, spans: (Span | undefined)[], features: Features): Proposal[] {
  if (spans.length < 2 || spans.length > MAX_ITEMS || !spans.every((span) => span !== undefined)) return []
  const items = spans.map((span) => locateSpan(page, span))
  const text = items.map((item) => item.text).join('; ')
  return [{ kind: 'list', source: 'list', page, span: spans[0], items, text, score: 1, features }]
}
