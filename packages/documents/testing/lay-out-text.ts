import { range, sum } from 'es-toolkit'
import type { NumberedPage } from '../../core/page.ts'
import type { ExtractedWord } from '../extracted-page.ts'
import { layOutPage } from '../lay-out-page.ts'

// In points.
const PAGE_SIZE = 2000
const FONT_SIZE = 10
const CHARACTER_WIDTH = 5
const LINE_HEIGHT = 14
/** In characters. */
const COLUMN_GAP = 8

/** The page that `text` would be printed as. It has a line for each row, with ` | ` between cells. */
export function layOutText(text: string): NumberedPage {
  const rows = text.split('\n').map((line) => line.split('|').map((cell) => cell.trim()))
  const words = rows.flatMap((cells, rowIndex) => {
    const alignedRows = rows.filter(({ length }) => length === cells.length)
    const widths = range(cells.length).map(
      (column) => COLUMN_GAP + Math.max(...alignedRows.map((row) => row[column]!.length)),
    )
    return cells.flatMap((cell, column) =>
      Array.from(cell.matchAll(/\S+/g), (match) =>
        createWord(match[0], rowIndex, sum(widths.slice(0, column)) + match.index),
      ),
    )
  })
  return { ...layOutPage({ width: PAGE_SIZE, height: PAGE_SIZE, origin: 'text', imageShare: 0, words }), number: 1 }
}

function createWord(text: string, rowIndex: number, characterIndex: number): ExtractedWord {
  const [left, top, width] = [characterIndex * CHARACTER_WIDTH, rowIndex * LINE_HEIGHT, text.length * CHARACTER_WIDTH]
  return {
    text,
    size: FONT_SIZE,
    frame: { left, top, right: left + width, bottom: top + FONT_SIZE },
    box: { left: left / PAGE_SIZE, top: top / PAGE_SIZE, width: width / PAGE_SIZE, height: FONT_SIZE / PAGE_SIZE },
  }
}
