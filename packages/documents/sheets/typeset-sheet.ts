import type { CellAnchor } from '../../core/page.ts'
import { LETTER_PAGE } from '../format.ts'
import { checkLimit, DOCUMENT_LIMITS } from '../limits.ts'
import { measureText } from '../text/fonts.ts'
import {
  appendPage,
  BODY_SIZE,
  LEADING,
  MARGIN,
  type Run,
  TEXT_WIDTH,
  type TypesetPage,
  wrapCell,
} from '../text/typeset.ts'
import { findHeaders } from './headers.ts'
import type { Sheet, SheetRow } from './sheet.ts'

type Column = { left: number; width: number }
type Line = { cells: { name: string; left: number; lines: Run[][] }[]; height: number }

// In points.
const GUTTER = 2.5 * BODY_SIZE
const MAX_COLUMN_WIDTH = TEXT_WIDTH
const LINE_HEIGHT = LEADING * BODY_SIZE
const ROW_GAP = 0.4 * BODY_SIZE
/** Keeps a title from being read as the header of a column. */
const TABLE_GAP = 1.5 * BODY_SIZE
/** Layout analysis takes quadratic time in a row's cells, so a wide sheet gets fewer rows on a page. */
const MAX_PAGE_CELLS = 2000

/**
 * Appends the pages of `sheet` to `pages`, and returns them. A page is as wide as the sheet and repeats its table's header, and a row
 * is never split, so every cell is beside its row's label and under its column's header.
 */
export function typesetSheet(sheet: Sheet, title?: string, pages: TypesetPage[] = []): TypesetPage[] {
  const headers = findHeaders(sheet.rows)
  const usedColumns = new Set(sheet.rows.flatMap((row) => (row.length > 1 ? row.map(({ column }) => column) : [])))
  checkLimit('The sheet', usedColumns.size, DOCUMENT_LIMITS.sheetColumns, 'non-empty columns')
  const columnIndexes = [...usedColumns].sort((a, b) => a - b)
  const rows = [...sheet.rows]
  for (const [start, rowCount] of headers)
    for (let index = start; index < start + rowCount; index++)
      rows[index] = expandMergedCells(rows[index]!, columnIndexes)
  const columns = measureColumns(rows, columnIndexes)
  const { left, width } = [...columns.values()].at(-1) ?? { left: 0, width: 0 }
  const textWidth = Math.max(TEXT_WIDTH, left + width)
  let page: TypesetPage | undefined
  let cells: CellAnchor[] = []
  let header: Line[] = []
  let y = 0

  function layOutRow(row: SheetRow, bold: boolean): Line {
    const rowCells = row.map(({ name, column, text }) => {
      const bounds = columns.get(column) ?? { left: 0, width: 0 }
      const cellWidth = row.length > 1 ? bounds.width : Math.min(TEXT_WIDTH, textWidth - bounds.left)
      const lines = wrapCell(
        { left: 0, width: cellWidth + 0.1, segments: [{ text: text.replaceAll('\t', ' '), bold }] },
        BODY_SIZE,
      )
      return { name, left: bounds.left, lines }
    })
    return { cells: rowCells, height: LINE_HEIGHT * Math.max(...rowCells.map(({ lines }) => lines.length)) + ROW_GAP }
  }

  function appendLine(line: Line): void {
    for (const cell of line.cells) {
      if (cell.name) cells.push([cell.name, Math.floor(MARGIN + cell.left), Math.floor(y)])
      for (const [index, runs] of cell.lines.entries())
        for (const run of runs) page!.runs.push({ ...run, x: run.x + cell.left, y: y + (index + 1) * LINE_HEIGHT })
    }
    y += line.height
    page!.height = Math.max(page!.height, Math.ceil(y + MARGIN))
  }

  function startPage(): void {
    ;[cells, y] = [[], MARGIN]
    const source = { ...(sheet.name && { sheet: sheet.name }), cells }
    page = appendPage(pages, { width: Math.ceil(textWidth + 2 * MARGIN), height: LETTER_PAGE.height, runs: [], source })
    if (title) {
      appendLine(layOutRow([{ name: '', column: -1, text: title }], true))
      y += TABLE_GAP
    }
    header.forEach(appendLine)
  }

  for (let index = 0; index < rows.length;) {
    const headerRowCount = headers.get(index)
    const lines = headerRowCount
      ? rows.slice(index, index + headerRowCount).map((row) => layOutRow(row, true))
      : [layOutRow(rows[index]!, false)]
    if (headerRowCount) [header, y] = [[], y + TABLE_GAP]
    const bottom = lines.reduce((sum, line) => sum + line.height, y)
    if (!page || bottom > LETTER_PAGE.height - MARGIN || cells.length > MAX_PAGE_CELLS) startPage()
    lines.forEach(appendLine)
    if (headerRowCount) header = lines
    index += lines.length
  }
  return pages
}

/** The non-empty columns, from left to right. A row's only cell, such as a title, overflows and sets no width. */
function measureColumns(rows: readonly SheetRow[], columnIndexes: readonly number[]): Map<number, Column> {
  const widths = new Map<number, number>()
  for (const row of rows) {
    for (const { column, text } of row.length > 1 ? row : []) {
      const width = Math.max(measureText(text, true), measureText(text, false)) * BODY_SIZE
      widths.set(column, Math.max(widths.get(column) ?? 0, Math.min(width, MAX_COLUMN_WIDTH)))
    }
  }
  const columns = new Map<number, Column>()
  let left = 0
  for (const column of columnIndexes) {
    const width = widths.get(column)!
    columns.set(column, { left, width })
    left += width + GUTTER
  }
  return columns
}

/** Repeats a header over each column that it spans. */
function expandMergedCells(row: SheetRow, columnIndexes: readonly number[]): SheetRow {
  return row.flatMap((cell, index) => {
    const lastColumn = Math.min(cell.lastColumn ?? cell.column, (row[index + 1]?.column ?? Infinity) - 1)
    if (lastColumn === cell.column) return [cell]
    const spanned = columnIndexes.filter((column) => column >= cell.column && column <= lastColumn)
    return spanned.map((column) => ({ ...cell, column }))
  })
}
