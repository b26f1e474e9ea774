import { range } from 'es-toolkit'
import { TOTAL_LABEL } from '../../../english/document-text.ts'
import { getSpanText, type Page, type Span } from '../../../page.ts'
import { groupAdjacent } from '../../../tables/body-rows.ts'
import type { ContinuedTable } from '../../../tables/load-page-tables.ts'
import { countColumns, type TableCell } from '../../../tables/table.ts'
import type { Query } from '../../query/query.ts'
import { measureOverlap } from '../../query/term-overlap.ts'
import type { PageList } from './page-list.ts'

type Row = (TableCell & { spans: Span[] })[]

const MAX_CAPTIONS = 2
const MIN_ROW_VALUES = 2

/** The columns of `table` without totals, its groups of rows, its headers, and the rows that best match `query`. */
export function findGridLists(table: ContinuedTable, query: Query): PageList[] {
  const cells = table.cells.map((cell, index) => ({ ...cell, spans: table.cellSpans[index]! }))
  const { cells: startCells, headerRowCount, captions, page } = table.start ?? table
  const [caption = '', context] = [captions[0], captions.slice(0, MAX_CAPTIONS).join(' ')]
  const rows = [...Map.groupBy(cells, ({ row }) => row).values()]
  const body = rows.filter(([cell]) => cell!.row >= table.headerRowCount)
  const dataRows = body.filter((row) => !isTotal(row))
  const listColumns = (selectedRows: readonly Row[], structure: PageList['structure']): PageList[] =>
    range(countColumns(cells)).map((index) => {
      const headers = startCells.filter(
        ({ row, column, columnSpan }) => row < headerRowCount && column <= index && index < column + columnSpan,
      )
      return {
        structure,
        label: joinCells(headers) || caption,
        context: structure === 'column' ? context : joinCells(selectedRows[0] ?? []),
        items: selectedRows.flatMap((row) => row.filter(({ column }) => column === index).map(({ spans }) => spans)),
        seriesKey: `${page} ${index}`,
        isContinuation: table.start !== undefined,
      }
    })
  const matchingRows = findMatchingRows(body, query)
  const headerRow = rows.find(([cell]) => cell!.row === table.headerRowCount - 1) ?? []
  const [rowLabel, ...rowValues] = matchingRows[0] ?? []
  const lists: PageList[] = [
    ...listColumns(dataRows, 'column'),
    ...listRowGroups(body, context),
    { structure: 'headers', label: caption, context, items: headerRow.map(({ spans }) => spans) },
  ]
  if (matchingRows.length < dataRows.length)
    lists.push(
      ...listColumns(
        matchingRows.filter((row) => !isTotal(row)),
        'matchingRows',
      ),
    )
  if (rowValues.length >= MIN_ROW_VALUES)
    lists.push({ structure: 'row', label: rowLabel!.text, context, items: rowValues.map(({ spans }) => spans) })
  return lists
}

function findMatchingRows(rows: readonly Row[], query: Query): Row[] {
  const recalls = rows.map((row) => measureOverlap(query, joinCells(row)).recall)
  const maxRecall = Math.max(0, ...recalls)
  return rows.filter((_, index) => maxRecall > 0 && recalls[index] === maxRecall)
}

/** The row labels of each group that starts with a row of one cell or ends with a total. Those rows are its label. */
function listRowGroups(rows: readonly Row[], context: string): PageList[] {
  const groups = groupAdjacent(rows, (group, row) => row.length > 1 && !isTotal(group.at(-1)!))
  return (groups.length > 1 ? groups : []).map((group) => {
    const isLabel = (row: Row): boolean => row.length === 1 || isTotal(row)
    return {
      structure: 'rowGroup',
      label: joinCells(group.filter(isLabel).map(([cell]) => cell!)),
      context,
      items: group.filter((row) => !isLabel(row)).map(([cell]) => cell!.spans),
    }
  })
}

function isTotal(row: Row): boolean {
  return row.some(({ text }) => TOTAL_LABEL.test(text.replace(/[\s:]+$/, '')))
}

function joinCells(cells: readonly TableCell[]): string {
  return cells.map(({ text }) => text).join(' ')
}

/** The values of a label that recurs on the page, as in a form with a section for each person. */
export function findRepeatedFields({ words, fields }: Page): PageList[] {
  const labelled = fields.filter(({ left, above }) => left && above.length === 0)
  return Array.from(
    Map.groupBy(labelled, ({ left }) => getSpanText(words, left!)),
    ([label, members]) => ({ structure: 'labels', label, context: '', items: members.map(({ value }) => [value]) }),
  )
}
