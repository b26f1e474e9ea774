import { medianBy } from 'es-toolkit'
import type { Page, Span } from '../page.ts'
import { findAlignedTables } from './aligned-tables.ts'
import { groupAdjacent } from './body-rows.ts'
import { getBounds, getCentreY, type PageWord, type Rules, straightenLines, type TextBox } from './geometry.ts'
import type { Grid } from './grid.ts'
import { spanRowHeadings } from './row-headings.ts'
import { findRuledTables } from './ruled-tables.ts'
import { findSheetTables } from './sheet-tables.ts'
import { groupLinesByDirection } from './text-directions.ts'
import { groupLines, isCaption, type Line } from './text-lines.ts'

/** `startsPage` and `endsPage`: only a running header or footer separates the grid from that edge of the page. */
export type PageTable = Omit<Grid, 'cellWords'> & {
  page: number
  /** The page's words in each of `cells`. A wrapped cell's words need not be consecutive. */
  cellSpans: Span[][]
  /** The nearest lines above the table, after any earlier table, and the line directly below it. Nearest first. */
  captions: string[]
  /** Identifies the page's attachment, sheet or slide. A table doesn't continue into another. */
  sourceKey: string
  startsPage: boolean
  endsPage: boolean
}

const MAX_MARGIN_LINES = 3
const MAX_CAPTION_LINES = 6
// In font sizes.
const MAX_NOTE_GAP = 2
// Relative to the median font size. Larger text, such as a watermark or a stamp, would join the rows that it crosses.
const MAX_CELL_FONT_RATIO = 2.5

/** The tables of one page, from the top down in each text direction. */
export function findPageTables(page: Page, pageNumber: number): PageTable[] {
  const { attachment, sheet, slide, cells } = page.source ?? {}
  const sourceKey = JSON.stringify([attachment, sheet, slide])
  return (cells ? [{ angle: 0, lines: page.lines }] : groupLinesByDirection(page)).flatMap((direction) => {
    const { lines: lineWords, rules } = straightenLines(page, direction.lines, direction.angle)
    const grids = cells ? findSheetTables(page, lineWords.flat()) : findPrintedTables(lineWords, rules)
    const lines = grids.length > 0 ? groupLines(lineWords.flat()) : []
    return grids
      .sort((a, b) => a.top - b.top)
      .map(({ cellWords, ...grid }, index) => {
        const above = lines.filter((line) => getCentreY(line) < grid.top)
        const below = lines.filter((line) => getCentreY(line) > grid.bottom)
        const hasNewCaption = above.some(
          ({ segments }) =>
            isCaption(segments[0]!.text) && !segments.some(({ text }) => /\bcont(?:inued|['’.])/i.test(text)),
        )
        const previousBottom = grids.slice(0, index).findLast(({ bottom }) => bottom < grid.top)?.bottom ?? -Infinity
        const titles = above.slice(-MAX_CAPTION_LINES).filter((line) => getCentreY(line) > previousBottom)
        // A line between two tables is the caption of the second.
        const notes = below
          .slice(0, index === grids.length - 1 ? 1 : 0)
          .filter(({ top, size }) => top - grid.bottom < MAX_NOTE_GAP * size)
        return {
          ...grid,
          page: pageNumber,
          cellSpans: (cellWords as PageWord[][]).map(toSpans),
          captions: [...titles.reverse(), ...notes].map(getLineText),
          sourceKey,
          startsPage: above.length <= MAX_MARGIN_LINES && !hasNewCaption,
          endsPage: below.length <= MAX_MARGIN_LINES,
        }
      })
  })
}

function getLineText({ segments }: Line): string {
  return segments.map(({ text }) => text).join(' ')
}

function toSpans(words: readonly PageWord[]): Span[] {
  return groupAdjacent(words, (run, word) => word.index === run.at(-1)!.index + 1).map((run) => ({
    from: run[0]!.index,
    to: run.at(-1)!.index + 1,
  }))
}

function findPrintedTables(lineWords: readonly TextBox[][], rules: Rules): Grid[] {
  const words = lineWords.flat()
  const maxSize = MAX_CELL_FONT_RATIO * medianBy(words, ({ size }) => size)
  const { grids, remaining } = findRuledTables(
    words.filter(({ size }) => size <= maxSize),
    rules,
  )
  const columns = splitTextColumns(lineWords).map((column) => column.filter((word) => remaining.has(word)))
  return [...grids, ...columns.flatMap((column) => findAlignedTables(column, rules.horizontal).map(spanRowHeadings))]
}

/** The page's lines are in reading order, so a new column of text starts where they move up. */
function splitTextColumns(lineWords: readonly TextBox[][]): TextBox[][] {
  return groupAdjacent(
    lineWords,
    (column, line) => getBounds(line).bottom > getBounds(column.at(-1)!).top - line[0]!.size,
  ).map((column) => column.flat())
}
