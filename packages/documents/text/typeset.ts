import { PinpageError } from '../../core/errors.ts'
import { LIMITS } from '../../core/limits.ts'
import type { PageSource } from '../../core/page.ts'
import { LETTER_PAGE } from '../format.ts'
import type { Size } from '../geometry.ts'
import { addBorders, type CellBorder, type PageBorders } from './cell-borders.ts'
import { measureText } from './fonts.ts'

/** Its text may hold tabs and line breaks. */
export type TextSegment = { text: string; bold: boolean }
/** `left` is from the margin, in points. */
export type Cell = { left: number; width: number; segments: TextSegment[] }
/** A paragraph, which has one cell, or a row of a table, which has `borders`. */
export type Row = { cells: Cell[]; size: number; spaceBefore: number; startsPage?: boolean; borders?: CellBorder[] }

/** Text in one weight on one line, with its baseline at `y`. */
export type Run = TextSegment & { x: number; y: number; size: number }

export type TypesetPage = Size & { runs: Run[]; source?: PageSource; borders?: PageBorders }

export const MARGIN = 54
export const TEXT_WIDTH = LETTER_PAGE.width - 2 * MARGIN
export const BODY_SIZE = 10.5
export const LEADING = 1.25
/** In ems. */
export const TABLE_ROW_GAP = 0.4
const TAB = 36
/** A tab always leaves a gap that reads as one between columns. */
const MIN_TAB_WIDTH = 16

/** Breaks rows into lines and lines into pages. */
export function typesetRows(rows: Iterable<Row>, pageHeight = LETTER_PAGE.height): TypesetPage[] {
  const pages: TypesetPage[] = []
  let y = MARGIN
  const addPage = (): void => {
    y = MARGIN
    appendPage(pages, { width: LETTER_PAGE.width, height: pageHeight, runs: [] })
  }
  addPage()
  for (const { cells, size, spaceBefore, startsPage, borders } of rows) {
    const columns = cells.map((cell) => wrapCell(cell, size))
    const lineCount = columns.reduce((max, lines) => Math.max(max, lines.length), 0)
    if (startsPage && y > MARGIN) addPage()
    if (y > MARGIN) y += spaceBefore
    for (let line = 0; line < lineCount; line++) {
      // A short paragraph or a table's row moves to the next page whole.
      const kept = line === 0 && lineCount <= 6 ? lineCount : 1
      if (y + kept * LEADING * size > pageHeight - MARGIN) addPage()
      if (borders)
        addBorders(pages.at(-1)!, borders, { top: y, bottom: y + (LEADING + TABLE_ROW_GAP) * size }, line === 0)
      y += LEADING * size
      for (const lines of columns) for (const run of lines[line] ?? []) pages.at(-1)!.runs.push({ ...run, y })
    }
  }
  return pages
}

/** Appends `page` to `pages`, and returns it. Throws if that exceeds the page limit. */
export function appendPage(pages: TypesetPage[], page: TypesetPage): TypesetPage {
  if (pages.push(page) <= LIMITS.pages) return page
  throw new PinpageError(
    'too_large',
    `The text fills more than the limit of ${LIMITS.pages.toLocaleString('en')} pages.`,
  )
}

export function wrapCell({ left, width, segments }: Cell, size: number): Run[][] {
  const lines: Run[][] = [[]]
  let x = 0
  let run: Run | undefined
  const breakLine = (): void => {
    lines.push([])
    x = 0
    run = undefined
  }
  const appendText = (text: string, bold: boolean, length: number): void => {
    if (run?.bold !== bold) {
      run = { text: '', bold, x: MARGIN + left + x, y: 0, size }
      lines.at(-1)!.push(run)
    }
    run.text += text
    x += length
  }
  for (const { text, bold } of segments) {
    for (const [token] of text.matchAll(/[\n\t]|\S+|[^\S\n\t]+/g)) {
      if (token === '\n') breakLine()
      else if (token === '\t') [x, run] = [Math.ceil((x + MIN_TAB_WIDTH) / TAB) * TAB, undefined]
      else if (token.trim() === '') x > 0 && appendText(' ', bold, size * measureText(' ', bold))
      else {
        const length = size * measureText(token, bold)
        // A word wider than the page is cut. One that is only wider than its cell runs over, and stays whole.
        const pieces = left + length > TEXT_WIDTH + MARGIN ? token : [token]
        for (const piece of pieces) {
          const pieceLength = piece === token ? length : size * measureText(piece, bold)
          if (x > 0 && x + pieceLength > width) breakLine()
          appendText(piece, bold, pieceLength)
        }
      }
    }
  }
  return lines.slice(0, lines.findLastIndex((line) => line.length > 0) + 1)
}
