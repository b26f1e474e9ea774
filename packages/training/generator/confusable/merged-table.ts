import { range, sum } from 'es-toolkit'
import type { Draft } from '../draft.ts'
import { addPage, addShape, measureText, skipLines } from '../sheet.ts'

/** `mark` is a footnote mark after the text. */
export type MergedCell = { text: string; rowSpan?: number; columnSpan?: number; mark?: string }

/** A position that a merged cell covers is undefined. */
export type MergedRow = (MergedCell | undefined)[]

export type MergedTable = {
  header: MergedRow[]
  body: MergedRow[]
  labelColumnCount: number
  /** The index in `body` of the first row on the next page. */
  pageBreak?: number
}

// In points.
const PADDING = 5
const MARK_WIDTH = 10
const MARK_SCALE = 0.62

/** Lays out a table with merged cells. After a page break, it repeats the header or not, at random. */
export function writeMergedTable({ sheet, random }: Draft, table: MergedTable): void {
  const { header, body, labelColumnCount, pageBreak } = table
  const lines = random.pick(['grid', 'grid', 'header', 'none'])
  const isCentred = random.bernoulli(0.5)
  const minWidths = range(body[0]!.length).map((column) => {
    const widths = [...header, ...body].map(({ [column]: cell }) =>
      cell ? measureText({ text: cell.text, size: sheet.size, font: sheet.fonts[1] }) / (cell.columnSpan ?? 1) : 0,
    )
    return Math.max(...widths) + 4 * PADDING + MARK_WIDTH
  })
  const stretch = Math.min(sheet.width / sum(minWidths), random.pick([1.2, 1.8]))
  const widths = minWidths.map((width) => width * stretch)
  const size = sheet.size * Math.min(1, stretch)
  const rowHeight = size * (1.6 + random.next() * 0.5)

  const writeCells = (row: MergedRow, isHeader: boolean): void => {
    for (const [column, cell] of row.entries()) {
      if (!cell) continue
      const { text, rowSpan = 1, columnSpan = 1, mark } = cell
      const left = sheet.left + sum(widths.slice(0, column))
      const [width, height] = [sum(widths.slice(column, column + columnSpan)), rowSpan * rowHeight]
      const font = sheet.fonts[Number(isHeader)]!
      const textWidth = measureText({ text, size, font })
      const rightIndent = columnSpan > 1 ? (width - textWidth) / 2 : width - textWidth - PADDING - MARK_WIDTH
      const x = left + (column < labelColumnCount ? PADDING : rightIndent)
      const y = sheet.y + (isCentred ? height : rowHeight) / 2 + 0.35 * size
      const { texts } = sheet.pages.at(-1)!
      texts.push({ text, x, y, size, font })
      if (mark) texts.push({ text: mark, x: x + textWidth, y: y - 0.38 * size, size: MARK_SCALE * size, font })
      if (lines === 'grid') addShape(sheet, { x: left, y: sheet.y, width, height })
    }
    sheet.y += rowHeight
  }
  const writeHeader = (): void => {
    for (const row of header) writeCells(row, true)
    if (lines === 'header') addShape(sheet, { x: sheet.left, y: sheet.y, width: sum(widths), height: 0 })
  }

  writeHeader()
  for (const [index, row] of body.entries()) {
    if (index === pageBreak) {
      addPage(sheet)
      if (random.bernoulli(0.35)) writeHeader()
    }
    writeCells(row, false)
  }
  skipLines(sheet, 1)
}
