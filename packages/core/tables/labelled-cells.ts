import { partition, uniq } from 'es-toolkit'
import type { Span } from '../page.ts'
import { YEAR } from '../values/entities.ts'
import { parseUnit } from '../values/parse-unit.ts'
import type { ContinuedTable } from './load-page-tables.ts'
import { countRows, type TableCell } from './table.ts'
import { isAmount } from './text-lines.ts'

/** `spans` is empty for a heading on an earlier page. */
export type LocatedCell = TableCell & { spans: Span[] }

/** A cell of a table's body, with the cells that describe it. */
export type LabelledCell = LocatedCell & {
  /** The cells on its left, including those that are merged into its row from above. */
  before: LocatedCell[]
  /** From the top down. */
  headers: LocatedCell[]
  /** The nearest row above that has only a label. */
  section?: LocatedCell
}

/** The body cells of `table`, row by row. A cell that is merged across rows is listed for each of them. */
export function listLabelledCells(table: ContinuedTable): LabelledCell[] {
  const cells = table.cells.map((cell, index) => ({ ...cell, spans: table.cellSpans[index]! }))
  const rows = Array.from({ length: countRows(cells) }, (): LocatedCell[] => [])
  for (const cell of cells) for (let row = cell.row; row < cell.row + cell.rowSpan; row++) rows[row]!.push(cell)
  const { start, inheritsHeader } = table
  let header: LocatedCell[] =
    start && inheritsHeader
      ? start.cells.filter(({ row }) => row < start.headerRowCount).map((cell) => ({ ...cell, spans: [] }))
      : []
  let section: LocatedCell | undefined
  let isInHeader = false
  const hasAmounts = isNumericTable(table)
  return rows.flatMap((unsorted, index) => {
    const row = unsorted.sort((a, b) => a.column - b.column)
    const isHeading = hasAmounts && isHeadingRow(row, header)
    // Further column headings in the body replace those above them.
    if (index < table.headerRowCount || (isHeading && (isInHeader || row.length > 1))) {
      header = uniq([...(isInHeader ? header : []), ...row])
      ;[isInHeader, section] = [true, undefined]
      return []
    }
    isInHeader = false
    if (row.length === 1 && (isHeading || (row[0]!.column === 0 && !isAmount(row[0]!.text)))) {
      section = row[0]
      return []
    }
    return row.map((cell, position) => ({
      ...cell,
      before: row.slice(0, position),
      headers: header.filter(({ column, columnSpan }) => column <= cell.column && cell.column < column + columnSpan),
      section,
    }))
  })
}

/** Whether most of the cells beside the row labels are amounts. */
export function isNumericTable({ cells, headerRowCount }: ContinuedTable): boolean {
  const values = cells.filter(({ row, column }) => row >= headerRowCount && column > 0)
  return values.filter(({ text }) => isAmount(text)).length > values.length / 2
}

/** In a table of amounts: a row without any, whose first column is empty, a unit, or the same as in `header`. */
function isHeadingRow(row: readonly LocatedCell[], header: readonly LocatedCell[]): boolean {
  const [labels, values] = partition(row, ({ column }) => column === 0)
  if (values.length === 0 || values.some(({ text }) => isAmount(text) && !parseUnit(text).scale)) return false
  const isHeaderLabel = ({ text }: LocatedCell): boolean =>
    header.some((cell) => cell.text === text) ||
    (parseUnit(text).scale !== undefined && values.some((value) => value.text.match(YEAR)))
  return labels.every(isHeaderLabel)
}
