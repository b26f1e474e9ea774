import { maxBy, median, range } from 'es-toolkit'
import { getSpanBox } from '../../page.ts'
import { isSameAmount } from '../arithmetic.ts'
import { parseQuantity } from '../typed-value.ts'
import { isNumericKind, type ValueKind } from '../value-kinds.ts'
import type { ExtractContext } from '../weights.ts'
import { type GridCell, joinCells, type Row } from './grids.ts'

type KindGroup = 'figure' | 'date' | 'words'

// The first rows determine what an item looks like, since the later ones may be totals and footers.
const SAMPLE_ROW_COUNT = 5
const MAX_SUMMARY_WORDS = 6
// In line heights.
const MAX_WRAP_GAP = 0.7

export function getKindGroup(kind: ValueKind): KindGroup {
  return isNumericKind(kind) ? 'figure' : kind === 'date' ? 'date' : 'words'
}

/** The rows that are items, with their wrapped lines joined. Totals, notes and footers are dropped. */
export function selectItemRows(lines: readonly Row[], context: ExtractContext): Row[] {
  const rows = joinSplitRows(lines)
  const filled = rows.filter((row) => countCells(row) > 1)
  const widest = Math.max(0, ...filled.slice(0, SAMPLE_ROW_COUNT).map(countCells))
  const sample = filled.slice(0, SAMPLE_ROW_COUNT).filter((row) => countCells(row) >= 0.7 * widest)
  if (sample.length === 0) return []
  const typicalCount = Math.floor(median(sample.map(countCells)))
  const groups = range(sample[0]!.length).map((column) => getColumnGroup(sample, column))
  const amountColumn = groups.lastIndexOf('figure')

  const items: Row[] = []
  let [total, isAfterSummary, isAfterItem] = [0, false, false]
  for (const row of rows) {
    const cellCount = countCells(row)
    const { matchCount, mismatchCount } = compareKinds(row, groups)
    if (matchCount === 0 && (cellCount < typicalCount || groups.some((group) => group && group !== 'words'))) {
      if (isAfterItem) isAfterItem = appendWrappedLine(items.at(-1)!, row, sample)
      continue
    }
    isAfterItem = false
    const amount = parseQuantity(row[amountColumn]?.text ?? '', {})?.amount ?? 0
    const isSparse = cellCount < typicalCount
    const isTotal = items.length > 1 && amount !== 0 && isSameAmount(amount, total)
    const hasSummaryLabel = (isSparse || isTotal || typicalCount <= 3) && isSummaryRow(row, context)
    if (hasSummaryLabel || (isTotal && isSparse)) {
      isAfterSummary = items.length > 0
      continue
    }
    const hasLabel = row.some((cell, column) => cell && groups[column] !== 'figure') || !isSparse
    if (cellCount < 2 || !hasLabel || mismatchCount >= Math.max(1, matchCount + Number(!isSparse))) continue
    if (2 * cellCount <= typicalCount && amountColumn >= 0 && !row[amountColumn]) continue
    if (isAfterSummary && (isSparse || cellCount < 3 || mismatchCount > 0)) continue
    items.push([...row])
    total += amount
    isAfterItem = true
  }
  return items
}

/** Joins a line that is only a name to the figures below it, and a line that is only a figure to the row above it. */
function joinSplitRows(lines: readonly Row[]): Row[] {
  const hasWords = (row: Row): boolean =>
    row.some((cell) => cell && getKindGroup(cell.kind) === 'words' && /\p{L}{3}/u.test(cell.text))
  const rows: Row[] = []
  for (const line of lines) {
    const previous = rows.at(-1)
    const isDisjoint = previous && hasWords(previous) && line.every((cell, column) => !cell || !previous[column])
    const isFigures = countCells(line) > 0 && !hasWords(line)
    if (isDisjoint && isFigures && (countCells(previous) === 1 || countCells(line) === 1)) {
      rows[rows.length - 1] = line.map((cell, column) => cell ?? previous[column])
    } else rows.push(line)
  }
  return rows
}

function countCells(row: Row): number {
  return row.filter(Boolean).length
}

export function getColumnGroup(rows: readonly Row[], column: number): KindGroup | undefined {
  const cells = rows.flatMap((row) => row[column] ?? [])
  return maxBy([...Map.groupBy(cells, ({ kind }) => getKindGroup(kind))], ([, group]) => group.length)?.[0]
}

/** How many of the row's cells in columns of figures or dates are of that kind, and how many are words. */
function compareKinds(
  row: Row,
  groups: readonly (KindGroup | undefined)[],
): { matchCount: number; mismatchCount: number } {
  const typed = row.flatMap((cell, column) => (cell && groups[column] !== 'words' ? [{ cell, column }] : []))
  const matches = typed.filter(({ cell, column }) => getKindGroup(cell.kind) === (groups[column] ?? 'figure'))
  const mismatches = typed.filter(({ cell }) => getKindGroup(cell.kind) === 'words' && /\p{L}{3}/u.test(cell.text))
  return { matchCount: matches.length, mismatchCount: mismatches.length }
}

function isSummaryRow(row: Row, { phraseEncoder }: ExtractContext): boolean {
  const label = row.flatMap((cell) => (cell && getKindGroup(cell.kind) === 'words' ? [cell.text] : [])).join(' ')
  const words = label.split(' ')
  // "Total" and its translations lead a label, whatever follows.
  const prefixes = [words.length <= MAX_SUMMARY_WORDS ? label : '', words[0]!]
  const [whole = 0, first = 0] = prefixes.map((text) => phraseEncoder.predictTags(phraseEncoder.encode(text)).summary)
  return whole > 0.5 || first > 0.9
}

/** Appends a `line` that continues the text of `item`. Returns whether it did. */
function appendWrappedLine(item: Row, line: Row, sample: readonly Row[]): boolean {
  const isWrapped = line.every((cell, column) => !cell || (item[column] && isContinuation(item, column, cell, sample)))
  if (!isWrapped) return false
  for (const [column, cell] of line.entries()) if (cell) item[column] = joinCells(item[column]!, cell)
  return true
}

/** Text wraps where its next word doesn't fit. Any other line is a note on the item. */
function isContinuation(item: Row, column: number, cell: GridCell, sample: readonly Row[]): boolean {
  const upper = item[column]!
  if (getKindGroup(upper.kind) !== 'words' || upper.page !== cell.page) return false
  const [upperBox, box] = [getSpanBox(upper.page, upper.spans.at(-1)!), getSpanBox(cell.page, cell.spans[0]!)]
  if (box.top - upperBox.top - upperBox.height > MAX_WRAP_GAP * box.height || box.width > 2 * upperBox.width)
    return false
  if (/^\p{Ll}/u.test(cell.text) || /[-,&/]$/.test(upper.text)) return true
  const nextLefts = sample.flatMap((row) => row.slice(column + 1).find(Boolean)?.left ?? [])
  const wordWidth = ((cell.right - cell.left) * (cell.text.split(' ')[0]!.length + 3)) / cell.text.length
  return upper.right < 1 && upper.right + wordWidth > Math.min(1, ...nextLefts)
}
