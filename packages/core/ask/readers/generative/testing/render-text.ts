import { range } from 'es-toolkit'
import type { NumberedPage } from '../../../../page.ts'
import { CELL_SEPARATOR, renderWindow, type Window } from '../render-window.ts'

/** `text` has a line for each row, with ` | ` between cells. */
export function renderText(text: string): Window {
  const page: NumberedPage = {
    number: 1,
    width: 1,
    height: 1,
    origin: 'text',
    imageShare: 0,
    words: [],
    lines: [],
    cells: [],
    blocks: [],
    fields: [],
  }
  const box = { left: 0, top: 0, width: 0, height: 0 }
  for (const line of text.split('\n').filter((row) => /[^\s|]/.test(row))) {
    const from = page.words.length
    for (const cell of line.split(CELL_SEPARATOR)) {
      const words = (cell.match(/\S+/g) ?? []).map((word) => ({ text: word, box, size: 1 }))
      if (words.length > 0) page.cells.push({ from: page.words.length, to: page.words.push(...words) })
    }
    page.lines.push({ from, to: page.words.length })
    page.blocks.push({ from, to: page.words.length, kind: 'table' })
  }
  return renderWindow([{ page, lineIndexes: range(page.lines.length) }])
}
