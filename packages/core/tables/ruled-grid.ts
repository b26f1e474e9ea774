import { minBy, range, uniq } from 'es-toolkit'
import { groupAdjacent, groupBodyRows } from './body-rows.ts'
import { alignLine, findColumns } from './columns.ts'
import {
  containsCentre,
  getBounds,
  getCentreX,
  getCentreY,
  getRuleOverlap,
  type Interval,
  type Rectangle,
  type Rule,
  type Rules,
  type TextBox,
} from './geometry.ts'
import { createGrid, type Grid, type GridCell } from './grid.ts'
import { groupLines, isAmount, isCaption, isNumeric, joinWords, type Line } from './text-lines.ts'

/** A connected set of ruling lines, and its bounds. */
export type Lattice = Rules & Rectangle

// In points. No text fits between edges that are closer.
const MIN_CELL_SIZE = 5

/** Builds the grid of a ruled table. Alignment supplies the row and column edges that aren't drawn. */
export function buildRuledGrid(lattice: Lattice, words: readonly TextBox[]): Grid {
  const lines = groupLines(words, lattice.vertical)
  const ruledXs = getEdges(lattice.vertical, lattice.left, lattice.right)
  const xs = [...ruledXs, ...toIntervals(ruledXs).flatMap((column) => findUnruledColumnEdges(column, lines))].sort(
    (a, b) => a - b,
  )
  const ruledYs = getEdges(lattice.horizontal, lattice.top, lattice.bottom)
  const unruledYs = range(ruledYs.length - 1).flatMap((row) =>
    findUnruledRowEdges(
      lines.filter((line) => getCentreY(line) >= ruledYs[row]! && getCentreY(line) < ruledYs[row + 1]!),
      toIntervals(xs),
    ),
  )
  const ys = [...ruledYs, ...unruledYs].sort((a, b) => a - b)
  const horizontal = [
    ...lattice.horizontal,
    ...unruledYs.map((position) => ({ position, start: lattice.left, end: lattice.right })),
  ]
  const rowWords = Map.groupBy(words, (word) => ys.findLastIndex((y) => y <= getCentreY(word)))
  const cells = mergeSlots(xs, ys, { horizontal, vertical: lattice.vertical }).flatMap((cell) => {
    const bounds = {
      left: xs[cell.column]!,
      right: xs[cell.column + cell.columnSpan]!,
      top: ys[cell.row]!,
      bottom: ys[cell.row + cell.rowSpan]!,
    }
    const cellWords = range(cell.row, cell.row + cell.rowSpan).flatMap(
      (row) => rowWords.get(row)?.filter((word) => containsCentre(bounds, word)) ?? [],
    )
    return splitColumns({ ...cell, words: cellWords }, xs).flatMap((part) => splitRows(part, ys))
  })
  return createGrid(removeCaptions(cells.map((cell) => narrowAmount(cell, xs, ruledXs))))
}

function getEdges(rules: readonly Rule[], min: number, max: number): number[] {
  const positions = uniq([min, ...rules.map(({ position }) => position), max]).sort((a, b) => a - b)
  return groupAdjacent(positions, (group, position) => position - group[0]! < MIN_CELL_SIZE).map((group) => group[0]!)
}

function toIntervals(edges: readonly number[]): Interval[] {
  return edges.slice(1).map((right, index) => ({ left: edges[index]!, right }))
}

/** Finds columns of numbers that share one ruled column. */
function findUnruledColumnEdges({ left, right }: Interval, tableLines: readonly Line[]): number[] {
  const lines = tableLines
    .map((line) => ({
      ...line,
      segments: line.segments.filter((segment) => segment.left > left - 2 && segment.right < right + 2),
    }))
    .filter(({ segments }) => segments.length > 0)
  const split = lines.filter(({ segments }) => segments.slice(1).some(({ text }) => isNumeric(text)))
  const numericLines = lines.filter(({ segments }) => segments.some(({ text }) => isNumeric(text)))
  if (split.length < 2 || numericLines.length < 0.4 * lines.length) return []
  const isSparse = split.length < 0.4 * lines.length
  const columns = findColumns(isSparse ? lines.filter(({ segments }) => segments.length > 1) : split)
  const segments = lines.flatMap((line) => line.segments)
  // A heading may be wider than its column, so each edge goes where it crosses the fewest segments.
  return columns.slice(1).map((column, index) => {
    const starts = segments.map((segment) => segment.left).filter((x) => x > columns[index]!.right && x < column.left)
    return minBy(
      [column.left, ...starts],
      (x) => segments.filter((segment) => segment.left < x && x < segment.right).length,
    )!
  })
}

/** Finds rows of numbers that share one ruled row. */
function findUnruledRowEdges(bandLines: readonly Line[], columns: readonly Interval[]): number[] {
  const lines = bandLines.map((line) => alignLine(line, columns))
  // A number in parentheses below another, such as a standard error, is part of its cell.
  const dataLines = lines.filter(({ segments }) => {
    const amountCount = segments.slice(1).filter(({ text }) => isAmount(text) && !text.startsWith('(')).length
    return segments[0]!.first === 0 ? amountCount > 0 : amountCount > 1 && !isNumeric(segments[0]!.text)
  })
  if (dataLines.length < 2) return []
  const textColumns = columns.map((column, index) => {
    const segments = lines.flatMap((line) => line.segments.filter(({ last }) => last === index))
    return {
      left: column.left,
      right: Math.max(column.left, ...segments.map(({ right }) => right), column.right - 2 * lines[0]!.size),
    }
  })
  const rows = groupBodyRows(lines, textColumns, [])
  return rows.slice(1).map((row, index) => (getCentreY(rows[index]!.at(-1)!) + getCentreY(row[0]!)) / 2)
}

/** Covers the slots between the edges with rectangles, each as large as the rules allow. */
function mergeSlots(xs: readonly number[], ys: readonly number[], rules: Rules): Omit<GridCell, 'words'>[] {
  const getRulesAtEdges = (edges: readonly number[], candidates: readonly Rule[]): Rule[][] =>
    edges.map((edge) => candidates.filter(({ position }) => position >= edge && position < edge + MIN_CELL_SIZE))
  const [vertical, horizontal] = [getRulesAtEdges(xs, rules.vertical), getRulesAtEdges(ys, rules.horizontal)]
  const isRuled = (edge: readonly Rule[], from: number, to: number): boolean =>
    edge.some((rule) => getRuleOverlap(rule, from, to) > (to - from) / 2)
  const hasLeftRule = (row: number, column: number): boolean => isRuled(vertical[column]!, ys[row]!, ys[row + 1]!)
  const hasTopRule = (row: number, column: number): boolean => isRuled(horizontal[row]!, xs[column]!, xs[column + 1]!)
  const nextFreeRow = new Array<number>(xs.length - 1).fill(0)
  const cells: Omit<GridCell, 'words'>[] = []
  for (let row = 0; row < ys.length - 1; row++) {
    for (let column = 0; column < xs.length - 1; column++) {
      if (nextFreeRow[column]! > row) continue
      let [endRow, endColumn] = [row + 1, column + 1]
      while (nextFreeRow[endColumn] === row && !hasLeftRule(row, endColumn)) endColumn++
      const isOpen = (index: number): boolean =>
        !hasTopRule(endRow, index) && (index === column || !hasLeftRule(endRow, index))
      while (endRow < ys.length - 1 && range(column, endColumn).every(isOpen)) endRow++
      nextFreeRow.fill(endRow, column, endColumn)
      cells.push({ row, column, rowSpan: endRow - row, columnSpan: endColumn - column })
    }
  }
  return cells
}

/** Splits a merged cell at each column edge that has text on both sides and none across it. */
function splitColumns(cell: GridCell, xs: readonly number[]): GridCell[] {
  if (cell.columnSpan === 1) return [cell]
  const segments = groupLines(cell.words).flatMap((line) => line.segments)
  const end = cell.column + cell.columnSpan
  const column = range(cell.column + 1, end).find((index) => {
    const x = xs[index]!
    const startsInColumn = segments.some((segment) => segment.left >= x - 2 && segment.left < xs[index + 1]!)
    return (
      startsInColumn &&
      segments.some(({ right }) => right <= x + 2) &&
      !segments.some(({ left, right }) => left < x - 2 && right > x + 2)
    )
  })
  if (column === undefined) return [cell]
  const isLeft = (word: TextBox): boolean => getCentreX(word) < xs[column]!
  return [
    { ...cell, columnSpan: column - cell.column, words: cell.words.filter(isLeft) },
    ...splitColumns(
      { ...cell, column, columnSpan: end - column, words: cell.words.filter((word) => !isLeft(word)) },
      xs,
    ),
  ]
}

/** Splits a merged cell that has a separate entry in each of its rows, as a column without horizontal rules does. */
function splitRows(cell: GridCell, ys: readonly number[]): GridCell[] {
  if (cell.rowSpan === 1) return [cell]
  const parts = range(cell.row, cell.row + cell.rowSpan).map((row) => ({
    ...cell,
    row,
    rowSpan: 1,
    words: cell.words.filter((word) => getCentreY(word) >= ys[row]! && getCentreY(word) < ys[row + 1]!),
  }))
  const filled = parts.filter(({ words }) => words.length > 0)
  const hasAmounts = filled.length > 1 && filled.every(({ words }) => words.every(({ text }) => isAmount(text)))
  const hasLabels =
    filled.length > 3 &&
    filled.length > 0.8 * parts.length &&
    filled.every(({ words }) => !/^\p{Ll}/u.test(words[0]!.text))
  return hasAmounts || hasLabels ? parts : [cell]
}

/** An amount that is alone in a ruled cell belongs to just one of the unruled columns within that cell. */
function narrowAmount(cell: GridCell, xs: readonly number[], ruledXs: readonly number[]): GridCell {
  const innerEdges = xs.slice(cell.column + 1, cell.column + cell.columnSpan)
  if (innerEdges.length === 0 || innerEdges.some((x) => ruledXs.includes(x)) || !isAmount(joinWords(cell.words)))
    return cell
  const centre = getCentreX(getBounds(cell.words))
  return { ...cell, column: cell.column + innerEdges.filter((x) => x < centre).length, columnSpan: 1 }
}

/** A table's border may also enclose its caption and its notes. */
function removeCaptions(cells: readonly GridCell[]): GridCell[] {
  const rows = Map.groupBy(
    cells.filter(({ words }) => words.length > 0),
    ({ row }) => row,
  )
  return [...rows.values()].flatMap((row) => (row.length === 1 && isCaption(joinWords(row[0]!.words)) ? [] : row))
}
