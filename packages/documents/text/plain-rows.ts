import { clamp } from 'es-toolkit/math'
import { alignTabbedLines } from './align-tabs.ts'
import { measureText } from './fonts.ts'
import { BODY_SIZE, type Cell, LEADING, type Row, TEXT_WIDTH } from './typeset.ts'

/** In ems: a typewriter's column, and the minimum gap that reads as one between columns. */
const COLUMN = 0.6
const COLUMN_GAP = 1.5
const MIN_FONT_SIZE = 5
const MAX_COLUMNS = TEXT_WIDTH / (COLUMN * MIN_FONT_SIZE)
/** Text up to the next wide gap. Two spaces after a sentence aren't one. */
const SEGMENT = /\S(?:\S| (?=\S)|(?<=[.?!]) {2}(?=\S))*/g

/** Keeps the text's own lines, and aligns columns made of spaces or tabs. A form feed starts a page. */
export function* parsePlainRows(text: string): Generator<Row> {
  const lines = alignTabbedLines(text.split(/\n|(?=\f)/), MAX_COLUMNS).map(expandTabs)
  const isInColumns = (line: string): boolean => line.length <= MAX_COLUMNS && / {2}/.test(line.trim())
  const maxLineLength = lines.reduce(
    (most, line) => (isInColumns(line) && /\S {3,}\S/.test(line) ? Math.max(most, line.length) : most),
    1,
  )
  const size = clamp(TEXT_WIDTH / (COLUMN * maxLineLength), MIN_FONT_SIZE, BODY_SIZE)
  let [spaceBefore, startsPage] = [0, false]
  for (const line of lines) {
    startsPage ||= line.startsWith('\f')
    if (line.trim() === '') spaceBefore = LEADING * size
    else {
      const indent = Math.min(line.search(/\S/) * COLUMN * size, TEXT_WIDTH / 2)
      const prose = { left: indent, width: TEXT_WIDTH - indent, segments: [{ text: line.trim(), bold: false }] }
      yield { cells: (isInColumns(line) && splitIntoCells(line, size)) || [prose], size, spaceBefore, startsPage }
      ;[spaceBefore, startsPage] = [0, false]
    }
  }
}

function expandTabs(line: string): string {
  let added = 0
  return line.replace(/\t/g, (_, index: number) => {
    const spaces = 2 + ((8 - ((index + added + 2) % 8)) % 8)
    added += spaces - 1
    return ' '.repeat(spaces)
  })
}

function splitIntoCells(line: string, size: number): Cell[] | undefined {
  let end = -COLUMN_GAP * size
  const cells = [...line.matchAll(SEGMENT)].map(({ 0: text, index }): Cell => {
    const left = Math.max(index * COLUMN * size, end + COLUMN_GAP * size)
    end = left + size * measureText(text, false)
    return { left, width: Number.POSITIVE_INFINITY, segments: [{ text, bold: false }] }
  })
  return end <= 1.08 * TEXT_WIDTH ? cells : undefined
}
