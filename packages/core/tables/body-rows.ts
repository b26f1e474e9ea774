import { median } from 'es-toolkit'
import type { AlignedLine, AlignedSegment } from './columns.ts'
import { getCentreY, getRuleOverlap, getWidth, type Interval, type Rectangle, type Rule } from './geometry.ts'
import { isAmount, isNumeric, type Line } from './text-lines.ts'

// In font sizes, between the lines of one cell.
const MAX_LEADING = 0.6
// In font sizes.
const MIN_BLANK_LINE_LEADING = 1
// In font sizes. Where rows are this much further apart than two lines, those lines are one row.
const MIN_ROW_PADDING = 0.3
// In font sizes, from the labels of the data rows.
const MIN_DETAIL_INDENT = 0.5
const MAX_DETAIL_INDENT = 3
const MIN_RULED_ROWS = 4
const INCOMPLETE_ENDING = /(?:[,&/–‐-]|\b(?:and|or|of|the|for|to|in|on|by|with|from|at))$/
const CONTINUATION_START = /^\(?\p{Ll}/u

/** Whether a rule between two vertically adjacent rectangles covers most of `extent`. */
export function hasRuleBetween(upper: Rectangle, lower: Rectangle, extent: Interval, rules: readonly Rule[]): boolean {
  const between = rules.filter(({ position }) => position > getCentreY(upper) && position < getCentreY(lower))
  const covered = between.reduce((sum, rule) => sum + Math.max(0, getRuleOverlap(rule, extent.left, extent.right)), 0)
  return covered > 0.7 * getWidth(extent)
}

/** Groups the lines of a table's body into rows, so that a wrapped cell is in one row. */
export function groupBodyRows(
  lines: readonly AlignedLine[],
  columns: readonly Interval[],
  rules: readonly Rule[],
): AlignedLine[][] {
  const extent = { left: columns[0]!.left, right: columns.at(-1)!.right }
  const bands = groupAdjacent(lines, (band, line) => !hasRuleBetween(band.at(-1)!, line, extent, rules))
  const isOneRow = (band: AlignedLine[]): boolean =>
    band.slice(1).every((line, index) => {
      const isNewLabel = line.segments[0]!.first === 0 && getLeading(band[index]!, line) > MIN_BLANK_LINE_LEADING
      return !isNewLabel && !hasNumberConflict(band.slice(0, index + 1), line)
    })
  if (bands.length >= MIN_RULED_ROWS && bands.every(isOneRow)) return bands
  const fullRowLeadings = lines.flatMap((line, index) =>
    index > 0 && line.segments.length === columns.length ? getLeading(lines[index - 1]!, line) : [],
  )
  const maxWrappedLeading = Math.min(MAX_LEADING, median(fullRowLeadings) - MIN_ROW_PADDING)
  const isTightlySpaced = (row: AlignedLine[], line: AlignedLine): boolean =>
    line.segments.length < columns.length &&
    getLeading(row.at(-1)!, line) < maxWrappedLeading &&
    !hasNumberConflict(row, line)
  const labelLeft = getLabelLeft(lines, columns)
  const isDetailOfRow = (row: AlignedLine[], line: AlignedLine): boolean =>
    isIndentedDetail(line, labelLeft) &&
    line.segments[0]!.last === 0 &&
    row[0]!.segments.some(({ text }) => isAmount(text)) &&
    getLeading(row.at(-1)!, line) <= MAX_LEADING
  return bands.flatMap((band) =>
    groupAdjacent(
      band,
      (row, line) => isTightlySpaced(row, line) || isDetailOfRow(row, line) || continuesRow(row, line, columns),
    ),
  )
}

/** The left edge of the most indented label among the lines that have several cells. */
export function getLabelLeft(lines: readonly Line[], columns: readonly Interval[]): number {
  const labelled = lines.filter(({ segments, left }) => segments.length > 1 && left < columns[0]!.right)
  return Math.max(...labelled.map(({ left }) => left))
}

/** Whether `line` describes the item above it. A section heading is not indented further than the labels are. */
export function isIndentedDetail({ segments, left, size }: Line, labelLeft: number): boolean {
  const { text, bold } = segments[0]!
  const indent = (left - labelLeft) / size
  return (
    segments.length === 1 && !bold && !text.endsWith(':') && indent > MIN_DETAIL_INDENT && indent < MAX_DETAIL_INDENT
  )
}

function getLeading(upper: AlignedLine, lower: AlignedLine): number {
  return (lower.top - upper.bottom) / lower.size
}

export function groupAdjacent<Item>(
  items: readonly Item[],
  continues: (group: Item[], item: Item) => boolean,
): Item[][] {
  const groups: Item[][] = []
  for (const item of items) {
    const group = groups.at(-1)
    if (group && continues(group, item)) group.push(item)
    else groups.push([item])
  }
  return groups
}

function findSegmentAbove(row: readonly AlignedLine[], { first, last }: AlignedSegment): AlignedSegment | undefined {
  return row.flatMap(({ segments }) => segments).findLast((other) => other.first <= last && first <= other.last)
}

/** A number doesn't wrap, so two in one column are in different rows. */
function hasNumberConflict(row: readonly AlignedLine[], line: AlignedLine): boolean {
  return line.segments.some(
    (segment) => isNumeric(segment.text) && isNumeric(findSegmentAbove(row, segment)?.text ?? ''),
  )
}

function continuesRow(row: readonly AlignedLine[], line: AlignedLine, columns: readonly Interval[]): boolean {
  const leading = getLeading(row.at(-1)!, line)
  if (leading > MAX_LEADING || hasNumberConflict(row, line)) return false
  // A vertically centred cell overlaps the lines of the wrapped cell beside it.
  if (leading < -0.15) return true
  const pairs = line.segments.flatMap((lower) => {
    const upper = findSegmentAbove(row, lower)
    return upper ? [{ upper, lower }] : []
  })
  const startsInFirstColumn = line.segments[0]!.first === 0
  if (pairs.length === 0) return !startsInFirstColumn && !row[0]!.segments[0]!.bold
  if (pairs.some(({ upper, lower }) => isNumeric(upper.text) || upper.text.endsWith(':') || upper.bold !== lower.bold))
    return false
  if (!startsInFirstColumn)
    return pairs.every(({ upper, lower }) => !isNumeric(lower.text) || INCOMPLETE_ENDING.test(upper.text))
  const { upper, lower } = pairs[0]!
  const isWrapped = upper.right + lower.size + getWidth(lower.words[0]!) > columns[upper.last]!.right
  const isSentence =
    INCOMPLETE_ENDING.test(upper.text) ||
    (CONTINUATION_START.test(lower.text) && (isWrapped || !CONTINUATION_START.test(upper.text)))
  if (pairs.length > 1)
    return isSentence && pairs.every((pair) => CONTINUATION_START.test(pair.lower.text) && pair.upper.words.length > 1)
  const isLabelOnly = row.every(({ segments }) => segments.length === 1)
  return isSentence || (isLabelOnly && isWrapped && !upper.bold && upper.first === upper.last && upper.words.length > 2)
}
