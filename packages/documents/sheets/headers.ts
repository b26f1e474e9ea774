import { isFigure, type SheetRow } from './sheet.ts'

const MAX_HEADER_ROWS = 3
/** Of the cells in the fullest row. A title or a line of metadata has fewer. */
const MIN_HEADER_FRACTION = 0.6

/** Maps the index of each table's first header row to its number of header rows. */
export function findHeaders(rows: readonly SheetRow[]): Map<number, number> {
  const headers = new Map<number, number>()
  const minCellCount = MIN_HEADER_FRACTION * rows.reduce((max, row) => Math.max(max, row.length), 0)
  const isLabelRow = (row: SheetRow | undefined): boolean =>
    row !== undefined && row.length > 1 && !row.some(({ text }) => isFigure(text) || text.endsWith(':'))
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index]!
    const isFirst = headers.size === 0
    // A later table starts under a title of its own.
    if (!isLabelRow(row) || !(isFirst || rows[index - 1]!.length === 1)) continue
    let rowCount = 1
    // The row under a heading that spans columns subdivides it.
    while (
      rowCount < MAX_HEADER_ROWS &&
      hasMergedCell(rows[index + rowCount - 1]!) &&
      isLabelRow(rows[index + rowCount])
    )
      rowCount++
    const header = rows.slice(index, index + rowCount)
    const nextRow = rows.slice(index + rowCount, index + rowCount + MAX_HEADER_ROWS).find(({ length }) => length > 1)
    const isAboveFigures = nextRow !== undefined && !isLabelRow(nextRow)
    if (!(isAboveFigures || (isFirst && header.some(({ length }) => length >= minCellCount)))) continue
    headers.set(index, rowCount)
    index += rowCount - 1
  }
  return headers
}

function hasMergedCell(row: SheetRow): boolean {
  return row.some(({ column, lastColumn = column }) => lastColumn > column)
}
