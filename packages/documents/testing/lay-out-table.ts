import { sum } from 'es-toolkit'
import { grayscale, type PDFPage } from 'pdf-lib'
import { measureText } from '../text/fonts.ts'
import type { Text } from './create-pdf.ts'

export type TableOptions = { top?: number; headerRowCount?: number }

const [LEFT, COLUMN_WIDTH, SIZE, LINE_HEIGHT, PADDING] = [60, 110, 10, 12, 4]

/** A cell of `^` is merged with the one above, and `<` with the one on its left. A merged cell's text is centred. */
export function layOutTable(
  rows: readonly string[][],
  { top = 120, headerRowCount = 1 }: TableOptions = {},
): { texts: Text[]; drawRules(page: PDFPage): void } {
  const heights = rows.map((row) => 2 * PADDING + LINE_HEIGHT * Math.max(...row.map((text) => text.split('\n').length)))
  const cells = rows.flatMap((texts, row) =>
    texts.flatMap((text, column) => {
      if (text === '^' || text === '<') return []
      let [rowSpan, columnSpan] = [1, 1]
      while (rows[row + rowSpan]?.[column] === '^') rowSpan++
      while (texts[column + columnSpan] === '<') columnSpan++
      const [x, y] = [LEFT + column * COLUMN_WIDTH, top + sum(heights.slice(0, row))]
      const [width, height] = [columnSpan * COLUMN_WIDTH, sum(heights.slice(row, row + rowSpan))]
      const offsetX = columnSpan > 1 ? (width - SIZE * measureText(text, true)) / 2 : PADDING
      const offsetY = rowSpan > 1 ? (height - LINE_HEIGHT) / 2 : PADDING
      const lines = text.split('\n').map((line, index) => ({
        text: line,
        x: x + offsetX,
        y: y + offsetY + 0.9 * SIZE + index * LINE_HEIGHT,
        size: SIZE,
        bold: row < headerRowCount,
      }))
      return { x, y, width, height, lines }
    }),
  )
  return {
    texts: cells.flatMap(({ lines }) => lines),
    drawRules(page) {
      for (const { x, y, width, height } of cells)
        page.drawRectangle({
          x,
          y: page.getHeight() - y - height,
          width,
          height,
          borderWidth: 0.6,
          borderColor: grayscale(0),
        })
    },
  }
}
