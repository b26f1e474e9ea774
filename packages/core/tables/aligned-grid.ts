import { chunk, minBy, range } from 'es-toolkit'
import { groupBodyRows, hasRuleBetween } from './body-rows.ts'
import { type AlignedLine, type AlignedSegment, alignLine, findColumns, getColumnRange } from './columns.ts'
import { getBounds, getCentreX, getCentreY, getRuleOverlap, getWidth, type Interval, type Rule } from './geometry.ts'
import { createGrid, type Grid, type GridCell } from './grid.ts'
import { createSegment, isAmount, isNumeric, type Line } from './text-lines.ts'

const MAX_HEADER_LINES = 8
const MAX_EXTRA_LABEL_COLUMNS = 2

/** Builds the grid of a table whose columns are marked only by alignment. `rules` are horizontal. */
export function buildAlignedGrid(tableLines: readonly Line[], rules: readonly Rule[]): Grid {
  const columns = findColumns(tableLines)
  const lines = tableLines.map((line) => alignLine(line, columns))
  const headerLineCount = countHeaderLines(lines, rules)
  const header = buildHeaderCells(lines.slice(0, headerLineCount), columns, rules)
  const firstBodyRow = Math.max(0, ...header.map(({ row, rowSpan }) => row + rowSpan))
  const body = groupBodyRows(lines.slice(headerLineCount), columns, rules).flatMap((row, index) =>
    buildRowCells(row, firstBodyRow + index),
  )
  return createGrid([...header, ...body])
}

function countHeaderLines(lines: readonly AlignedLine[], rules: readonly Rule[]): number {
  const bounds = getBounds(lines)
  const firstData = findFirstDataLine(lines)
  const limit = Math.min(MAX_HEADER_LINES, firstData < 0 ? lines.length - 1 : firstData)
  const ruled = range(1, limit + 1).find(
    (index) =>
      lines.slice(0, index).some(({ segments }) => segments.length > 1) &&
      hasRuleBetween(lines[index - 1]!, lines[index]!, bounds, rules),
  )
  const firstLabel = lines.findIndex(hasLabel)
  let count =
    ruled ?? (firstData < 0 || firstData > MAX_HEADER_LINES ? Math.min(limit, Math.max(1, firstLabel)) : firstData)
  // A label alone above the first data row is a section heading, or the start of that row.
  while (count > 0 && lines[count - 1]!.segments.length === 1 && hasLabel(lines[count - 1]!)) count--
  return count
}

function hasLabel({ segments }: AlignedLine): boolean {
  return segments[0]!.first === 0
}

/** The index of the first line with a label and an amount, or -1. */
function findFirstDataLine(lines: readonly AlignedLine[]): number {
  const hasAmount = ({ segments }: AlignedLine): boolean => segments.slice(1).some(({ text }) => isAmount(text))
  const hasSecondLabel = (line: AlignedLine | undefined): boolean =>
    line?.segments.some(({ first, last, text }) => first === 1 && last === 1 && /\p{L}{2}/u.test(text)) === true &&
    hasAmount(line)
  // A heading that is centred on several rows leaves the first of them with a label in the second column only.
  const startsGroup = (line: AlignedLine, index: number): boolean =>
    hasSecondLabel(line) && hasSecondLabel(lines.find(({ segments }, next) => next > index && segments.length > 1))
  return lines.findIndex((line, index) => (hasLabel(line) && hasAmount(line)) || startsGroup(line, index))
}

/** Joins wrapped headings, and stacks each merged heading above the headings of its columns. */
function buildHeaderCells(
  lines: readonly AlignedLine[],
  columns: readonly Interval[],
  rules: readonly Rule[],
): GridCell[] {
  const headings: (AlignedSegment & { row: number })[] = []
  for (const [index, line] of lines.entries()) {
    const isDistributed = distributeHeadings(line, lines.slice(index + 1))
    for (const segment of line.segments) {
      if (!isDistributed && index < lines.length - 1)
        widenHeading(segment, line, lines.slice(index + 1), columns, rules)
      const above = headings.filter(({ first, last }) => first <= segment.last && segment.first <= last)
      const upper = above.at(-1)
      if (
        upper?.first === segment.first &&
        upper.last === segment.last &&
        !hasRuleBetween(upper, segment, segment, rules)
      ) {
        Object.assign(upper, createSegment([...upper.words, ...segment.words]))
      } else headings.push({ ...segment, row: Math.max(-1, ...above.map(({ row }) => row)) + 1 })
    }
  }
  const rowCount = Math.max(0, ...headings.map(({ row }) => row + 1))
  return headings.map(({ row, first, last, words }) => {
    const below = headings.filter((other) => other.row > row && other.first <= last && first <= other.last)
    const rowSpan = Math.min(rowCount, ...below.map((other) => other.row)) - row
    return { row, column: first, rowSpan, columnSpan: last - first + 1, words }
  })
}

/** If the subheadings below `line` repeat once for each of its headings, extends each over one repetition and returns true. */
function distributeHeadings(line: AlignedLine, linesBelow: readonly AlignedLine[]): boolean {
  const lower = linesBelow
    .map(({ segments }) => segments.filter(({ first }) => first > 0))
    .find(({ length }) => length > 1)
  // Either line may also have the headings of further label columns.
  for (const labelCount of range(Math.min(MAX_EXTRA_LABEL_COLUMNS + 1, lower?.length ?? 0))) {
    const subheadings = lower!.slice(labelCount)
    const headings = line.segments.filter(({ first, last }) => first > 0 && last >= subheadings[0]!.first)
    const period = subheadings.length / headings.length
    if (headings.length < 2 || period < 2 || !Number.isInteger(period)) continue
    if (subheadings[0]!.text === subheadings[1]!.text) continue
    if (!subheadings.every(({ text }, index) => text === subheadings[index % period]!.text)) continue
    for (const [index, group] of chunk(subheadings, period).entries())
      Object.assign(headings[index]!, { first: group[0]!.first, last: group.at(-1)!.last })
    return true
  }
  return false
}

/** Extends a heading over the columns that its underline covers, or else over those that it is centred on. */
function widenHeading(
  heading: AlignedSegment,
  line: AlignedLine,
  linesBelow: readonly AlignedLine[],
  columns: readonly Interval[],
  rules: readonly Rule[],
): void {
  if (heading.first === 0) return
  const index = line.segments.indexOf(heading)
  const minColumn = (line.segments[index - 1]?.last ?? 0) + 1
  const maxColumn = (line.segments[index + 1]?.first ?? columns.length) - 1
  const underline = rules.find(
    (rule) =>
      rule.position > getCentreY(line) &&
      rule.position < getCentreY(linesBelow[0]!) &&
      getRuleOverlap(rule, heading.left, heading.right) > getWidth(heading) / 2,
  )
  const underlined =
    underline && getColumnRange({ left: underline.start + line.size, right: underline.end - line.size }, columns)
  if (underlined && underlined.first >= minColumn && underlined.last <= maxColumn) {
    Object.assign(heading, underlined)
    return
  }
  // A heading alone above a row of years, such as "Year ended", applies to all of them.
  const subheadings = linesBelow[0]!.segments.filter(({ first }) => first > 0)
  if (line.segments.length === 1 && subheadings.length > 1 && subheadings.every(({ text }) => isNumeric(text))) {
    const [first, last] = [
      Math.min(heading.first, subheadings[0]!.first),
      Math.max(heading.last, subheadings.at(-1)!.last),
    ]
    const bounds = getBounds(subheadings)
    if (Math.abs(getCentreX(bounds) - getCentreX(heading)) < getWidth(bounds) / 4) {
      Object.assign(heading, { first, last })
      return
    }
  }
  const isInOneColumn = heading.first === heading.last
  const isAboveHeading = linesBelow[0]!.segments.some(
    (lower) =>
      lower.first === heading.first &&
      Math.min(
        Math.abs(getCentreX(lower) - getCentreX(heading)),
        Math.abs(lower.right - heading.right),
        Math.abs(lower.left - heading.left),
      ) <
        line.size / 4,
  )
  if (isInOneColumn && isAboveHeading && !underline) return
  const ranges = range(minColumn, heading.first + 1).flatMap((first) =>
    range(heading.last, maxColumn + 1).map((last) => ({ first, last })),
  )
  // The bonus for each column prefers the widest of the ranges that are about equally centred.
  const getCost = ({ first, last }: { first: number; last: number }): number =>
    Math.abs((columns[first]!.left + columns[last]!.right) / 2 - getCentreX(heading)) -
    (isInOneColumn && !underline ? 0 : 0.3 * line.size * (last - first))
  Object.assign(heading, minBy(ranges, getCost))
}

function buildRowCells(lines: readonly AlignedLine[], row: number): GridCell[] {
  const cells: GridCell[] = []
  for (const { first, last, words } of lines.flatMap(({ segments }) => segments).sort((a, b) => a.first - b.first)) {
    const cell = cells.at(-1)
    if (cell && first < cell.column + cell.columnSpan) {
      cell.columnSpan = Math.max(cell.columnSpan, last - cell.column + 1)
      cell.words.push(...words)
    } else cells.push({ row, column: first, rowSpan: 1, columnSpan: last - first + 1, words: [...words] })
  }
  return cells
}
