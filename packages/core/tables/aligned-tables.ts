import { dropRightWhile, median } from 'es-toolkit'
import { buildAlignedGrid } from './aligned-grid.ts'
import { findBlockEnd, hasAmount, isAligned, isHeaderOfRow, isKeyValueLine } from './block-boundaries.ts'
import { getLabelLeft, isIndentedDetail } from './body-rows.ts'
import { findColumns, getColumnRange } from './columns.ts'
import { getBounds, getWidth, type Rule, type TextBox } from './geometry.ts'
import { countMultiCellRows, type Grid } from './grid.ts'
import { countColumns } from './table.ts'
import { getGap, groupLines, isAmount, isCaption, isNumeric, type Line } from './text-lines.ts'

// In font sizes.
const MAX_ROW_GAP = 2.6
const MAX_GAP_BELOW_HEADER = 5
const MAX_HEADING_GAP = 1.3
const MAX_JUSTIFIED_SPACE = 1.6
const MAX_INTERVENING_LINES = 5
const MIN_PROSE_WORDS = 8
const LIST_MARKER = /^(?:\(?(?:\d{1,3}(?:\.\d+)*|[a-z]|[ivx]+)[.)]?|\[\w+\]|[^\p{L}\d]{1,3})$/iu

/** Finds the tables in one column of a page from the alignment of `words`. `rules` are horizontal. */
export function findAlignedTables(words: readonly TextBox[], rules: readonly Rule[]): Grid[] {
  const lines = groupLines(words)
  const grids: Grid[] = []
  let previousEnd = 0
  for (let start = 0; start < lines.length; start++) {
    if (!isTabular(lines[start]!)) continue
    const run = lines.slice(start, findRunEnd(lines, start))
    const rows = dropRightWhile(run.slice(0, findBlockEnd(run)), (line) => !isTabular(line))
    const end = start + rows.length
    if (rows.filter(isTabular).length >= 2) {
      const headings = takeHeadingLines(lines.slice(previousEnd, start), rows)
      const wrapped = takeWrappedLines(lines.slice(end), rows)
      const grid = buildAlignedGrid([...headings, ...rows, ...wrapped], rules)
      if (isPlausibleTable(grid, rows)) {
        grids.push(grid)
        previousEnd = end + wrapped.length
      }
    }
    // A rejected block's last lines are not headings of the table below it.
    if (rows.length < run.length) previousEnd = Math.max(previousEnd, end)
    start = end - 1
  }
  return grids
}

/** Whether a line has several cells, and isn't a caption, a list item or justified prose. */
function isTabular({ segments, size }: Line): boolean {
  const [first, second] = segments
  if (!first || !second || isCaption(first.text)) return false
  if (
    segments.length === 2 &&
    LIST_MARKER.test(first.text) &&
    !isNumeric(second.text) &&
    second.left - first.right < 3 * size
  )
    return false
  const hasWideGap = segments
    .slice(1)
    .some(({ left }, index) => left - segments[index]!.right > MAX_JUSTIFIED_SPACE * size)
  return (
    hasWideGap ||
    segments.filter(({ text }) => isNumeric(text)).length >= 2 ||
    segments.every(({ words }) => words.length < 4)
  )
}

/** The index after the last tabular line of the closely spaced lines from `start`. */
function findRunEnd(lines: readonly Line[], start: number): number {
  const isDataRow = lines[start]!.segments.length > 2 && hasAmount(lines[start]!)
  let end = start + 1
  for (let index = end; index < lines.length && index - end <= MAX_INTERVENING_LINES; index++) {
    const [previous, line] = [lines[index - 1]!, lines[index]!]
    const gap = getGap(previous, line)
    const maxGap = isHeaderOfRow(previous, line) ? MAX_GAP_BELOW_HEADER : MAX_ROW_GAP
    if (gap > maxGap || isCaption(line.segments[0]!.text)) break
    // A single tabular line, such as a numbered heading, doesn't start a table that is several spaced lines below it.
    if (end === start + 1 && index > end && gap > MAX_HEADING_GAP && !isDataRow) break
    if (isTabular(line)) end = index + 1
    else if (isProseAcrossColumns(line, lines.slice(start, end))) break
  }
  return end
}

function isProseAcrossColumns(line: Line, rows: readonly Line[]): boolean {
  if (line.segments.flatMap(({ words }) => words).length < MIN_PROSE_WORDS) return false
  const { first, last } = getColumnRange(line, findColumns(rows.filter(isTabular)))
  return first === 0 && last > 0 && getWidth(line) > 0.6 * getWidth(getBounds(rows))
}

/** The lines directly above `rows` that hold a merged heading or the start of a wrapped one. */
function takeHeadingLines(linesAbove: readonly Line[], rows: readonly Line[]): Line[] {
  const columns = findColumns(rows)
  const headings: Line[] = []
  for (const line of linesAbove.slice(-3).reverse()) {
    const isOverValues = line.left > columns[0]!.right && line.left < columns.at(-1)!.right
    if (
      !isOverValues ||
      isKeyValueLine(line) ||
      getGap(line, headings[0] ?? rows[0]!) > MAX_HEADING_GAP ||
      line.size > 1.15 * rows[0]!.size ||
      isCaption(line.segments[0]!.text)
    )
      break
    headings.unshift(line)
  }
  return headings
}

/** The lines directly below `rows` that continue a cell of the last row. */
function takeWrappedLines(linesBelow: readonly Line[], rows: readonly Line[]): Line[] {
  const columns = findColumns(rows)
  const labelLeft = getLabelLeft(rows, columns)
  const earlierWrapped = rows.filter(({ segments }) => segments.length === 1)
  const wrapped: Line[] = []
  for (const line of linesBelow) {
    const { first, last } = getColumnRange(line, columns)
    const segment = line.segments[0]!
    const isContinuation =
      !isNumeric(segment.text) &&
      (first > 0
        ? first === last || isAligned(segment, earlierWrapped)
        : last === 0 && (/^\p{Ll}{2}/u.test(segment.text) || isIndentedDetail(line, labelLeft)))
    if (!isContinuation || line.segments.length > 1 || getGap(wrapped.at(-1) ?? rows.at(-1)!, line) > 0.5) break
    wrapped.push(line)
  }
  return wrapped
}

function startsMidSentence({ segments }: Line): boolean {
  return segments.length > 1 && segments[0]!.words.length > 5 && /^\p{Ll}/u.test(segments[0]!.text)
}

/** Rejects the axis labels of charts, lists, tables of contents and columns of prose. */
function isPlausibleTable(grid: Grid, lines: readonly Line[]): boolean {
  const { cells } = grid
  const [rowCount, columnCount] = [countMultiCellRows(grid), countColumns(cells)]
  const amountCount = cells.filter(({ column, text }) => column > 0 && isAmount(text)).length
  if (rowCount < 2 || (rowCount === 2 && (columnCount < 3 || amountCount < 2))) return false
  if (!cells.some(({ text }) => /\p{L}{2}/u.test(text))) return false
  const rows = [...Map.groupBy(cells, ({ row }) => row).values()]
  if (rowCount < 0.5 * rows.length || cells.length < 0.4 * rowCount * columnCount) return false
  const labelledRows = rows.filter((row) => row.some(({ text }) => !isAmount(text)))
  if (labelledRows.length < 0.5 * rows.length && cells.length < 0.85 * rows.length * columnCount) return false
  if (amountCount >= rowCount / 2) return true
  if (lines.filter(startsMidSentence).length > lines.filter(isTabular).length / 3) return false
  const labels = cells.filter(({ column }) => column === 0)
  if (
    columnCount === 2 &&
    labels.filter(({ text }) => LIST_MARKER.test(text) || text.endsWith(':')).length > labels.length / 2
  )
    return false
  return (
    median(lines.filter(isTabular).map(({ segments }) => Math.min(...segments.map(({ words }) => words.length)))) < 5
  )
}
