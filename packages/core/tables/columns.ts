import { minBy } from 'es-toolkit'
import { getOverlap, type Interval } from './geometry.ts'
import { createSegment, getGap, isNumeric, type Line, type Segment } from './text-lines.ts'

/** A segment with the indexes of its first and last columns. */
export type AlignedSegment = Segment & { first: number; last: number }

export type AlignedLine = Omit<Line, 'segments'> & { segments: AlignedSegment[] }

type Column = Interval & { lines: Set<Line> }

// In font sizes.
const MIN_COLUMN_GAP = 0.4
const MAX_INTERLEAVED_GAP = 0.1

/** The columns from left to right. Lines with the most segments come first, so that a merged cell joins no columns. */
export function findColumns(lines: readonly Line[]): Interval[] {
  const columns: Column[] = []
  for (const line of lines.toSorted((a, b) => b.segments.length - a.segments.length || b.top - a.top)) {
    for (const segment of line.segments) {
      const [column, ...others] = columns.filter((candidate) => getOverlap(candidate, segment) > 0)
      if (!column) columns.push({ left: segment.left, right: segment.right, lines: new Set([line]) })
      else if (others.length === 0) extendColumn(column, segment, [line])
    }
  }
  columns.sort((a, b) => a.left - b.left)
  // Adjacent columns that share no line are one column with mixed alignment. The closest pair merges first.
  for (;;) {
    const pairs = columns.slice(1).map((right, index) => ({ left: columns[index]!, right, index }))
    const pair = minBy(
      pairs.filter(({ left, right }) => left.lines.isDisjointFrom(right.lines) && !isBetweenRows(left, right)),
      ({ left, right }) => right.left - left.right,
    )
    if (!pair) return columns.map(({ left, right }) => ({ left, right }))
    extendColumn(pair.left, pair.right, pair.right.lines)
    columns.splice(pair.index + 1, 1)
  }
}

/** Whether `column` has only headings that are each centred beside an even number of the rows of `next`. */
function isBetweenRows(column: Column, next: Column): boolean {
  return column.lines.values().every((line) => {
    const isClose = (upper: Line, lower: Line): boolean =>
      upper.top < lower.top && getGap(upper, lower) < MAX_INTERLEAVED_GAP
    return (
      line.segments.length === 1 &&
      next.lines.values().some((row) => row.segments.length > 2 && isClose(row, line)) &&
      next.lines.values().some((row) => row.segments.length > 2 && isClose(line, row))
    )
  })
}

function extendColumn(column: Column, { left, right }: Interval, lines: Iterable<Line>): void {
  column.left = Math.min(column.left, left)
  column.right = Math.max(column.right, right)
  for (const line of lines) column.lines.add(line)
}

/** The first and last columns that `interval` overlaps, or else the nearest column. */
export function getColumnRange(interval: Interval, columns: readonly Interval[]): { first: number; last: number } {
  const overlaps = columns.map((column) => getOverlap(column, interval))
  const first = overlaps.findIndex((overlap) => overlap > 0)
  if (first >= 0) return { first, last: overlaps.findLastIndex((overlap) => overlap > 0) }
  const nearest = overlaps.indexOf(Math.max(...overlaps))
  return { first: nearest, last: nearest }
}

/** Assigns segments to columns. No two segments of the result share a column. */
export function alignLine(line: Line, columns: readonly Interval[]): AlignedLine {
  const segments: AlignedSegment[] = []
  for (const segment of line.segments.flatMap((whole) => splitAtColumns(whole, columns))) {
    const range = getColumnRange(segment, columns)
    const previous = segments.at(-1)
    if (previous && previous.last >= range.first) {
      if (range.last > previous.last) range.first = previous.last + 1
      else if (previous.first < range.first) previous.last = range.first - 1
      else {
        Object.assign(previous, createSegment([...previous.words, ...segment.words]))
        continue
      }
    }
    segments.push({ ...segment, ...range })
  }
  return { ...line, segments }
}

/** Separates the cells of a tight table, whose gaps are too narrow to end a segment. */
function splitAtColumns({ words, size }: Segment, columns: readonly Interval[]): Segment[] {
  const groups = [[words[0]!]]
  const isAllNumeric = words.every(({ text }) => isNumeric(text))
  for (const [index, word] of words.slice(1).entries()) {
    const previous = words[index]!
    const isWideGap = isAllNumeric || word.left - previous.right > MIN_COLUMN_GAP * size
    if (isWideGap && getColumnRange(previous, columns).last < getColumnRange(word, columns).first) groups.push([word])
    else groups.at(-1)!.push(word)
  }
  return groups.map(createSegment)
}
