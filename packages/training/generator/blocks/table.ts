import { sum } from 'es-toolkit'
import type { Draft } from '../draft.ts'
import { addShape, measureRun, reserveHeight, skipLines, writeRow } from '../sheet.ts'

/** Lays out a table whose first row is its header, which is repeated on a new page. Returns each other row's page. */
export function writeTable({ sheet, random }: Draft, [header, ...rows]: string[][]): number[] {
  const lines = random.pick(['grid', 'rows', 'header', 'shaded', 'none'])
  const padding = random.integer(lines === 'grid' || lines === 'rows' ? 2 : 1, 5)
  const bold = random.bernoulli(0.8)
  const minWidths = header!.map((text, index) => {
    const widths = rows.map((row) => measureRun(sheet, { text: row[index]! }))
    return Math.max(measureRun(sheet, { text, bold }) * 0.8, ...widths) + 16
  })
  const stretch = Math.min(sheet.width / sum(minWidths), random.pick([1.4, 4, 4]))
  const columns = minWidths.map((minWidth, index) => ({
    x: sheet.left + sum(minWidths.slice(0, index)) * stretch,
    width: minWidth * stretch,
    isFigures: index > 0 && rows.every((row) => /^\D{0,4}[\d,.]+\D{0,4}$/.test(row[index]!)),
  }))
  const writeCells = (texts: string[], isHeader: boolean): void => {
    const cells = columns.map(({ x, width, isFigures }, index) => ({
      x: x + 5,
      width: width - 10,
      align: isFigures ? ('right' as const) : undefined,
      runs: [{ text: texts[index]!, bold: isHeader && bold }],
    }))
    const y = writeRow(sheet, cells, padding)
    for (const { x, width } of columns) {
      if (lines === 'grid') addShape(sheet, { x, y, width, height: sheet.y - y })
      if (lines === 'shaded' && isHeader) addShape(sheet, { x, y, width, height: sheet.y - y, shaded: true })
      if (lines === 'rows' || (lines === 'header' && isHeader)) addShape(sheet, { x, y: sheet.y, width, height: 0 })
    }
  }
  let headedPage = 0
  const pages = rows.map((row) => {
    reserveHeight(sheet, sheet.size * (headedPage ? 5 : 8))
    if (headedPage !== sheet.pages.length) writeCells(header!, true)
    headedPage = sheet.pages.length
    writeCells(row, false)
    return headedPage
  })
  skipLines(sheet, 1)
  return pages
}
