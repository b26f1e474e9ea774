import { maxBy, range, takeRightWhile, takeWhile } from 'es-toolkit'
import { findColumns } from './columns.ts'
import { getCentreX, getOverlap } from './geometry.ts'
import { getGap, isAmount, isNumeric, type Line, type Segment } from './text-lines.ts'

// In font sizes.
const ALIGNMENT_TOLERANCE = 0.5
const MAX_HEADING_LEADING = 0.8
const MIN_EXTRA_GAP = 0.5
// In font sizes. Among equal gaps, it selects the one above a heading line that is aligned with the header.
const ALIGNED_HEADING_BONUS = 0.1
const MAX_UPPER_HEADING_LINES = 4
const MAX_LINES_BEFORE_DATA = 3
const CURRENCY_CODE = /\b[A-Z]{3}\b/
const INLINE_PAIR = /^\p{L}[^:]{0,40}\s?: \S/u

/** Whether `table`, which starts with its header, is separate from the lines `above` it. */
type BoundaryTest = (above: readonly Line[], table: readonly Line[]) => boolean

/** The line count of the first block, if `lines` has a key-value block or a table directly above another. */
export function findBlockEnd(lines: readonly Line[]): number {
  const end = findBoundary(lines, (above, table) => endsWithKeyValueLine(above) || hasOtherColumns(above, table))
  return findHeaderlessStart(lines.slice(0, end))
}

/** Like `findBlockEnd` for the rows of a ruled table, whose spacing is no evidence of a boundary. */
export function findRuledBlockEnd(rows: readonly Line[]): number {
  return findBoundary(rows, endsWithKeyValueLine)
}

/** Whether a line consists of labels that end in a colon, each with its value. */
export function isKeyValueLine({ segments }: Line): boolean {
  let index = 0
  while (index < segments.length) {
    const { text } = segments[index]!
    if (text.endsWith(':') && index + 1 < segments.length) index += 2
    else if (INLINE_PAIR.test(text)) index++
    else return false
  }
  return true
}

/** Whether `line` is a header, and `row` has an amount and a cell below each of its headings. */
export function isHeaderOfRow(line: Line, row: Line): boolean {
  return (
    line.segments.length > 2 &&
    line.segments.length === row.segments.length &&
    hasOnlyHeadings(line) &&
    hasAmount(row) &&
    line.segments.every((heading, index) => getOverlap(heading, row.segments[index]!) > 0)
  )
}

/** Whether a line has an amount after its first cell. */
export function hasAmount({ segments }: Line): boolean {
  return segments.slice(1).some(({ text }) => isAmount(text))
}

function findBoundary(lines: readonly Line[], isBoundary: BoundaryTest): number {
  const headerIndexes = range(1, lines.length).filter((index) => isHeader(lines, index))
  for (const [position, index] of headerIndexes.entries()) {
    const start = findHeaderStart(lines, index)
    const above = lines.slice(0, start)
    if (above.some(hasSeveralCells) && isBoundary(above, lines.slice(start, headerIndexes[position + 1])))
      return findKeyValueStart(above)
  }
  return findKeyValueStart(lines)
}

function hasSeveralCells({ segments }: Line): boolean {
  return segments.length > 1
}

function isBold({ segments }: Line): boolean {
  return segments.every(({ bold }) => bold)
}

function hasOnlyHeadings(line: Line): boolean {
  return !line.segments.some(({ text }) => isAmount(text) || text.endsWith(':') || INLINE_PAIR.test(text))
}

function hasDigitInValue({ segments }: Line): boolean {
  return segments.slice(1).some(({ text }) => /\d/.test(text))
}

/** Whether `segment` shares its left edge, right edge or centre with a segment of `lines`. */
export function isAligned(segment: Segment, lines: readonly Line[]): boolean {
  const getOffset = (other: Segment): number =>
    Math.min(
      Math.abs(other.left - segment.left),
      Math.abs(other.right - segment.right),
      Math.abs(getCentreX(other) - getCentreX(segment)),
    )
  return lines.some(({ segments }) => segments.some((other) => getOffset(other) < ALIGNMENT_TOLERANCE * segment.size))
}

/** Whether `lines[index]` has a heading for the first column and for the other cells of a data row below it. */
function isHeader(lines: readonly Line[], index: number): boolean {
  const line = lines[index]!
  if (!hasSeveralCells(line) || !hasOnlyHeadings(line)) return false
  const row = lines.slice(index + 1, index + 1 + MAX_LINES_BEFORE_DATA).find(hasSeveralCells)
  if (!row || isKeyValueLine(row) || row.segments[0]!.right <= line.left) return false
  if (!hasDigitInValue(row) && !(isBold(line) && !isBold(row))) return false
  return line.segments.length > 2 || (row.segments.length === 2 && hasAmount(row) && !hasDigitInValue(line))
}

/** The index of the first of the wrapped or merged headings above the header at `index`. */
function findHeaderStart(lines: readonly Line[], index: number): number {
  const header = lines[index]!
  const isUpperHeading = (upperIndex: number): boolean => {
    const line = lines[upperIndex]!
    if (!hasOnlyHeadings(line) || getGap(line, lines[upperIndex + 1]!) > MAX_HEADING_LEADING) return false
    if (line.left >= header.segments[0]!.right) return true
    const [label, value, ...others] = line.segments
    if (!value || hasDigitInValue(line)) return false
    const previous = lines.slice(Math.max(0, upperIndex - 1), upperIndex)
    return (
      others.length > 0 || (label!.bold === value.bold && isAligned(value, [header]) && !isAligned(value, previous))
    )
  }
  const starts = takeRightWhile(range(Math.max(0, index - MAX_UPPER_HEADING_LINES), index), isUpperHeading)
  return maxBy([index, ...starts.reverse()], (start) => {
    if (start === 0) return Infinity
    const line = lines[start]!
    const isWrapped = isBold(line) === isBold(header) && line.segments.every((segment) => isAligned(segment, [header]))
    return getGap(lines[start - 1]!, line) + (isWrapped ? 1 : -1) * ALIGNED_HEADING_BONUS * (index - start)
  })!
}

function endsWithKeyValueLine(above: readonly Line[]): boolean {
  return isKeyValueLine(above.findLast(hasSeveralCells)!)
}

/** Subheadings within one table keep its columns, so only a header with other columns starts a new table. */
function hasOtherColumns(above: readonly Line[], table: readonly Line[]): boolean {
  const [rows, header] = [above.filter(hasSeveralCells), table[0]!]
  const isPairList = rows.length > 1 && rows.every(({ segments }) => segments.length === 2)
  if (!isPairList && !rows.some(hasDigitInValue)) return false
  const last = above.at(-1)!
  const rowGap = above.length > 1 ? getGap(above.at(-2)!, last) : MAX_HEADING_LEADING
  const isSeparated =
    (!hasSeveralCells(last) && last.left < header.segments[0]!.right) ||
    getGap(last, header) > rowGap + MIN_EXTRA_GAP ||
    (isBold(header) && !isBold(last))
  if (!isPairList && !isSeparated) return false
  const [upper, lower] = [findColumns(rows), findColumns(table.filter(hasSeveralCells))]
  return upper.length !== lower.length || upper.some((column, index) => getOverlap(column, lower[index]!) <= 0)
}

/** The index of the first row of a table that has no header and follows a key-value block, or else `lines.length`. */
function findHeaderlessStart(lines: readonly Line[]): number {
  const rows = lines.filter(hasSeveralCells)
  const pairs = takeWhile(rows, isKeyValueLine)
  const firstRows = rows.slice(pairs.length, pairs.length + 2)
  // Pairs that all have amounts are totals, or rows of the same table.
  const isKeyValueBlock = pairs.length > 1 && !pairs.every(hasAmount)
  const isTable =
    firstRows.length === 2 &&
    firstRows.every((row) => hasAmount(row) && !row.segments.some(({ text }) => text.endsWith(':')))
  return isKeyValueBlock && isTable ? lines.indexOf(firstRows[0]!) : lines.length
}

/** The index of a key-value block that ends `lines` below a table of amounts, or else `lines.length`. */
function findKeyValueStart(lines: readonly Line[]): number {
  const rows = lines.filter((line) => hasSeveralCells(line) && !isKeyValueLine(line))
  const wideRows = rows.filter(({ segments }) => segments.length > 2)
  const tableRows = wideRows.length > 1 ? wideRows : rows
  const lastRow = tableRows.findLast(hasAmount)
  if (tableRows.length < 2 || !lastRow || tableRows[0]!.segments[0]!.text.endsWith(':')) return lines.length
  const tableEnd = lines.indexOf(tableRows.at(-1)!) + 1
  const amounts = lastRow.segments.slice(1).filter(({ text }) => isNumeric(text))
  const lastColumnLeft = Math.min(...tableRows.map(({ segments }) => segments.at(-1)!.left))
  const isTotal = ({ segments }: Line): boolean => {
    const { text, left, right, size } = segments[1]!
    if (segments.length > 2 || !isNumeric(text.replace(CURRENCY_CODE, '').trim())) return false
    return left >= lastColumnLeft - 2 * size || amounts.some((amount) => Math.abs(amount.right - right) < size)
  }
  // A pair such as "Serial no.: 12" belongs to the last row if the earlier rows have one at the same position.
  const details = lines.slice(lines.indexOf(tableRows[0]!), tableEnd).filter(isKeyValueLine)
  const candidates = lines.slice(tableEnd).filter((line) => hasSeveralCells(line) && !isTotal(line))
  const unaligned = candidates.filter((line) =>
    isKeyValueLine(line) ? !isAligned(line.segments[0]!, details) : !isAligned(line.segments[1]!, tableRows),
  )
  // A value may be aligned with a column by coincidence, so a pair is also recognised by the values around it.
  const pairs = candidates.filter((line) => isAligned(line.segments[1]!, unaligned))
  return pairs.length > 1 || pairs.some(isKeyValueLine) ? lines.indexOf(pairs[0]!) : lines.length
}
