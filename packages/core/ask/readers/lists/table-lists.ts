import { maxBy, uniqBy } from 'es-toolkit'
import { TOTAL_LABEL } from '../../../english/document-text.ts'
import { getSpanText, type Page, type Span } from '../../../page.ts'
import { tokenize } from '../../../text/terms.ts'
import { YEAR } from '../../../values/entities.ts'
import type { Query } from '../../query/query.ts'
import { measureOverlap } from '../../query/term-overlap.ts'
import { findYearHeader, isTableCell, joinHeaders, type TableCell } from '../table-headers.ts'

export const MIN_LABEL_PRECISION = 0.6

/** The years of a query that names several. It asks for their cells in one row, and for no printed list. */
export function findRequestedYears({ text }: Query): string[] | undefined {
  const years = text.match(YEAR) ?? []
  return years.length > 1 ? years : undefined
}

export function getRowCells({ fields }: Page, cell: TableCell): TableCell[] {
  return fields.filter(isTableCell).filter(({ left }) => left.from === cell.left.from)
}

function getColumnCells({ fields }: Page, cell: TableCell): TableCell[] {
  const column = fields.filter(isTableCell).filter(({ above }) => above.at(-1)!.from === cell.above.at(-1)!.from)
  return uniqBy(column, ({ left }) => left.from)
}

/** Two lists: the distinct years in the page's column headers, and those in its row labels. */
export function listYearHeaders(page: Page): Span[][] {
  const cells = page.fields.filter(isTableCell)
  return [cells.map(({ above }) => above), cells.map(({ left }) => [left])].map((headers) => {
    const years = headers.flatMap((spans) => findYearHeader(page, spans) ?? [])
    return uniqBy(years, (span) => getSpanText(page.words, span).replace(/\D/g, ''))
  })
}

/** The values in `cell`'s row, or else its column, whose other header the query contains, in the query's order. */
export function listReferencedValues(page: Page, cell: TableCell, query: Query): Span[] {
  const queryTokens = tokenize(query.text)
  const selectValues = (series: readonly TableCell[], getHeader: (cell: TableCell) => Span): Span[] =>
    series
      .map((other) => ({ value: other.value, label: joinHeaders(page, [getHeader(other)]) }))
      .filter(({ label }) => measureOverlap(query, label).precision >= MIN_LABEL_PRECISION)
      .map(({ value, label }) => ({
        value,
        index: Math.max(...tokenize(label).map((token) => queryTokens.indexOf(token))),
      }))
      .sort((a, b) => a.index - b.index)
      .map(({ value }) => value)
  const rowValues = selectValues(getRowCells(page, cell), ({ above }) => above.at(-1)!)
  return rowValues.length > 1 ? rowValues : selectValues(getColumnCells(page, cell), ({ left }) => left)
}

/** The labels of the group of rows whose heading or total best matches the query. */
export function listRowLabels(page: Page, cell: TableCell, query: Query): Span[] {
  const rows = getColumnCells(page, cell)
  const isTotal = ({ left }: TableCell): boolean => TOTAL_LABEL.test(getSpanText(page.words, left))
  const measureRecall = (span: Span | undefined): number =>
    span ? measureOverlap(query, getSpanText(page.words, span)).recall : 0
  const groups: { labels: Span[]; recall: number }[] = []
  for (const [index, row] of rows.entries()) {
    const previous = rows[index - 1]
    if (!previous || isTotal(previous) || previous.section?.from !== row.section?.from)
      groups.push({ labels: [], recall: measureRecall(row.section) })
    const group = groups.at(-1)!
    if (isTotal(row)) group.recall = Math.max(group.recall, measureRecall(row.left))
    else group.labels.push(row.left)
  }
  const lists = groups.filter(({ labels }) => labels.length > 1)
  return maxBy(lists, ({ recall }) => recall)?.labels ?? []
}
