import { maxBy, minBy } from 'es-toolkit'
import type { Field, Span } from '../../core/page.ts'
import type { Row } from './rows.ts'
import { getCentreY, getHorizontalOverlap, getRunText, type Run } from './runs.ts'
import { countInlineLabelWords, endsInColon } from './split-cells.ts'

type Kind = 'figure' | 'year' | 'code' | 'text'
type Cell = Run & { span: Span; kind: Kind; row: Cell[]; column: number; inProse: boolean; up?: Cell; down?: Cell }

const MAX_LABEL_WORDS = 24
const MIN_SENTENCE_WORDS = 4
const MAX_HEADERS = 3
const MAX_CONTINUATION_LINES = 3
// In line heights.
const MAX_LABEL_ABOVE_GAP = 2
const MAX_STACKED_HEADER_GAP = 1.2
const MAX_CONTINUATION_GAP = 0.6
const MAX_CELL_ABOVE_GAP = 7
const MAX_ROW_ABOVE_GAP = 14
const MAX_MISALIGNED_VALUE_OFFSET = { horizontal: 14, vertical: 0.8, verticalOnScan: 1.5 }

/** Pairs each cell of a region with its candidate labels. The question determines which one applies. */
export function findFields(rows: readonly Row[], getSpan: (run: Run) => Span, isProse: (row: Row) => boolean): Field[] {
  const grid = rows.map((runs) => {
    const row: Cell[] = []
    const inProse = isProse(runs)
    for (const run of runs)
      row.push({ ...run, span: getSpan(run), kind: classifyCell(run), row, column: row.length, inProse })
    return row
  })
  const hasFields = grid.map(([first]) => !first!.inProse || endsInColon(first!))
  for (const [index, row] of grid.entries()) {
    for (const cell of hasFields[index] ? row : []) {
      cell.up = findCellInRowAbove(cell, grid, index) ?? findCellAbove(cell, grid, index)
      if (cell.up) cell.up.down ??= cell
    }
  }
  let section: Cell | undefined
  return grid.flatMap((row, index) => {
    const fields = hasFields[index] ? row.flatMap((cell) => findCellFields(cell, section)) : []
    if (!hasFields[index]) section = undefined
    else if (row.length === 1 && row[0]!.kind === 'text') section = asLabel(row[0])
    return [...fields, ...row.flatMap((cell) => findMisalignedValue(cell, grid, index))]
  })
}

function classifyCell(run: Run): Kind {
  // A footnote marker is not part of the value.
  const text = getRunText(run).replace(/(?<=[\d%)])(,? ?\([\da-z]\))+$/, '')
  if (/^(19|20)\d\d( \(\w+\)|\*+)?$/.test(text)) return 'year'
  const isFigure = /^[^\p{L}\d'’]*(\d[\d,.]*[^\p{L}\d]*(\p{L}{0,2}|[bp]?pts|bps)[^\p{L}\d]*|n\/?[am])?$/iu.test(text)
  // A heading such as "$000" gives the unit.
  if (isFigure && !/^\D*000\D*$/.test(text)) return 'figure'
  return /\p{L}{2}/u.test(text) && !/^\S*\d\S*$|^\S*\d\S* \S\S$/.test(text) ? 'text' : 'code'
}

/** In a row of figures, the cell above is in the last row of several cells: a note on units or a heading may lie between. */
function findCellInRowAbove(cell: Cell, grid: readonly Cell[][], row: number): Cell | undefined {
  if (cell.kind !== 'figure' || cell.row.filter(({ kind }) => kind === 'figure').length < 2) return undefined
  for (
    let index = row - 1;
    index >= 0 && cell.top - grid[index]![0]!.bottom < MAX_ROW_ABOVE_GAP * cell.lineHeight;
    index--
  ) {
    if (grid[index]![0]!.inProse) return undefined
    if (grid[index]!.length === 1) continue
    const best = maxBy(grid[index]!, (other) => getHorizontalOverlap(other, cell))!
    return getHorizontalOverlap(best, cell) > -cell.lineHeight / 3 ? best : undefined
  }
  return undefined
}

/** A typewritten value may be slightly above or below its line, so the value falls in the row next to its label's. */
function findMisalignedValue(label: Cell, grid: readonly Cell[][], row: number): Field[] {
  const next = label.row[label.column + 1]
  if (!endsInColon(label) || label.inProse || !asLabel(label) || (next && !endsInColon(next))) return []
  const { horizontal, vertical, verticalOnScan } = MAX_MISALIGNED_VALUE_OFFSET
  const maxOffset = label.words[0]!.confidence === undefined ? vertical : verticalOnScan
  const getOffset = (cell: Cell): number => Math.abs(getCentreY(cell) - getCentreY(label)) / label.lineHeight
  const near = [...(grid[row - 1] ?? []), ...(grid[row + 1] ?? [])].filter((cell) => {
    const gap = (cell.left - label.right) / label.lineHeight
    const isFree = !endsInColon(cell) && !followsColonLabel(cell) && !cell.inProse
    return (
      isFree && gap > -1 && gap < horizontal && cell.right < (next?.left ?? Infinity) && getOffset(cell) < maxOffset
    )
  })
  const value = minBy(near, (cell) => getOffset(cell) + (cell.left - label.right) / (10 * label.lineHeight))
  return value ? [{ value: value.span, below: findContinuationLines(value), left: label.span, above: [] }] : []
}

function findCellAbove(cell: Cell, grid: readonly Cell[][], row: number): Cell | undefined {
  for (
    let index = row - 1;
    index >= 0 && cell.top - grid[index]![0]!.bottom < MAX_CELL_ABOVE_GAP * cell.lineHeight;
    index--
  ) {
    const best = maxBy(grid[index]!, (other) => getHorizontalOverlap(other, cell))!
    // A long row label can extend over the numeric columns without being their header.
    const isRowLabel = best.row.length === 1 && cell.column > 0 && best.left < cell.row[0]!.right
    if (getHorizontalOverlap(best, cell) > -cell.lineHeight / 3 && !isRowLabel) return best
  }
  return undefined
}

function findCellFields(cell: Cell, section: Cell | undefined): Field[] {
  if (endsInColon(cell)) return []
  const { span: value, row } = cell
  const below = findContinuationLines(cell)
  const createField = (left: Cell | undefined, above: readonly Cell[], heading?: Cell): Field[] =>
    left || above.length > 0
      ? [{ value, below, left: left?.span, above: above.map(({ span }) => span), section: heading?.span }]
      : []

  const before = row.slice(0, cell.column)
  if (followsColonLabel(cell)) {
    const group = before.at(-2)
    return createField(
      asLabel(before.at(-1)),
      [],
      group?.kind === 'text' && !followsColonLabel(group) ? asLabel(group) : undefined,
    )
  }
  const above = findLabelsAbove(cell)
  // The total of a heading's rows may have no label of its own.
  const isBareTotal = row.every(({ kind }) => kind === 'figure') && cell.up?.row[0]?.kind === 'text'
  if (isBareTotal && section) return createField(section, above)
  const left = asLabel(before.findLast(({ kind }) => kind === 'text') ?? before[0])
  const heading = section && left && above.length > 0 && section.left < left.right ? section : undefined
  const fields = createField(left, above, heading)

  // In a table with text in its cells, the nearest text on the left and above isn't the row's or the column's name.
  const top = findColumnHeader(cell)
  if (top && cell.column > 0 && (left !== row[0] || !above.includes(top)))
    fields.push(...createField(asLabel(row[0]), [top]))

  const cut = value.from + countInlineLabelWords(cell)
  if (cut > value.from) fields.push({ value: { ...value, from: cut }, below, left: { ...value, to: cut }, above: [] })
  return fields
}

function asLabel(cell: Cell | undefined): Cell | undefined {
  return cell && cell.words.length <= MAX_LABEL_WORDS && !endsParagraph(cell) ? cell : undefined
}

function endsParagraph({ row, words }: Cell): boolean {
  return row.length === 1 && words.length >= MIN_SENTENCE_WORDS && /\p{Ll}{3}\)?[.;]$/u.test(words.at(-1)!.text)
}

/** A label with a colon applies to the next cell, unless that is the first of a row of figures. */
function followsColonLabel({ row, column, kind }: Cell): boolean {
  return column > 0 && endsInColon(row[column - 1]!) && !(kind === 'figure' && row[column + 1]?.kind === 'figure')
}

function isWithin(lineHeights: number, upper: Cell, lower: Cell): boolean {
  return lower.top - upper.bottom < lineHeights * lower.lineHeight
}

/** The label of a text cell is directly above it. The header of a numeric cell is above all the numbers in its column. */
function findLabelsAbove(cell: Cell): Cell[] {
  const canBeHeader = (other: Cell | undefined): other is Cell =>
    asLabel(other) !== undefined &&
    other!.kind !== 'figure' &&
    !followsColonLabel(other!) &&
    (!other!.inProse || endsInColon(other!))
  if (isNumericRowHeader(cell) && cell.up && isNumericRowHeader(cell.up)) return []
  if (cell.kind === 'text') return canBeHeader(cell.up) && isWithin(MAX_LABEL_ABOVE_GAP, cell.up, cell) ? [cell.up] : []
  let heading = cell.up
  while (heading && (heading.kind === 'figure' || heading.kind === cell.kind)) heading = heading.up
  if (!canBeHeader(heading)) return []
  const headings = [heading]
  // Only a table's headings are stacked; above a form's label is another field.
  const inTable = cell.up !== heading || cell.down?.kind === 'figure'
  while (inTable && headings.length < MAX_HEADERS) {
    const { up } = headings[0]!
    if (!canBeHeader(up) || !isWithin(MAX_STACKED_HEADER_GAP, up, headings[0]!)) break
    headings.unshift(up)
  }
  return headings
}

function isNumericRowHeader({ row, column, kind }: Cell): boolean {
  return column === 0 && kind === 'text' && row[1]?.kind === 'figure' && row.at(-1)!.kind === 'figure'
}

/** The first cell of its column, where three or more rows of three or more cells share the same columns. */
function findColumnHeader(cell: Cell): Cell | undefined {
  const isSameColumn = (other: Cell | undefined): other is Cell =>
    other !== undefined && other.column === cell.column && other.row.length === cell.row.length
  if (cell.row.length < 3 || !isSameColumn(cell.up) || !(isSameColumn(cell.up.up) || isSameColumn(cell.down)))
    return undefined
  let top = cell.up
  while (isSameColumn(top.up)) top = top.up
  return top.kind === 'text' ? asLabel(top) : undefined
}

/** The lines right under a text that have no label of their own, as in an address. */
function findContinuationLines(cell: Cell): Span[] {
  const lines: Cell[] = []
  for (let last = cell; last.down && cell.kind === 'text' && lines.length <= MAX_CONTINUATION_LINES; last = last.down) {
    const next = last.down
    const isAligned = Math.abs(next.left - last.left) < last.lineHeight && next.kind !== 'figure'
    const hasLabel =
      endsInColon(next) ||
      followsColonLabel(next) ||
      (cell.column > 0 && next.column >= cell.column && followsColonLabel(cell))
    if (!isAligned || hasLabel || !isWithin(MAX_CONTINUATION_GAP, last, next)) break
    lines.push(next)
  }
  // A longer run is a column or a list.
  return lines.length > MAX_CONTINUATION_LINES ? [] : lines.map(({ span }) => span)
}
