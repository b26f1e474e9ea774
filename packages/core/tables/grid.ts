import { uniq } from 'es-toolkit'
import { getBounds, type Rectangle, type TextBox } from './geometry.ts'
import { countRows, type TableCell } from './table.ts'
import { isAmount, sortWords } from './text-lines.ts'

export type GridCell = Omit<TableCell, 'text'> & { words: TextBox[] }

/** The part of a table that is on one page. */
export type Grid = Rectangle & {
  cells: TableCell[]
  /** The words of each of `cells`, in reading order. */
  cellWords: TextBox[][]
  headerRowCount: number
  hasBoldHeader: boolean
}

const MAX_HEADER_ROWS = 4

/** Drops empty cells, and the rows and columns in which no cell starts. */
export function createGrid(gridCells: readonly GridCell[]): Grid {
  const filled = gridCells
    .map((cell) => ({ ...cell, words: sortWords(cell.words) }))
    .filter(({ words }) => words.length > 0)
    .sort((a, b) => a.row - b.row || a.column - b.column)
  const [rows, columns] = [uniq(filled.map(({ row }) => row)), uniq(filled.map(({ column }) => column))]
  const countBelow = (indexes: number[], limit: number): number => indexes.filter((index) => index < limit).length
  const cells = filled.map((cell) => {
    const [row, column] = [countBelow(rows, cell.row), countBelow(columns, cell.column)]
    const rowSpan = countBelow(rows, cell.row + cell.rowSpan) - row
    return {
      row,
      column,
      rowSpan,
      columnSpan: countBelow(columns, cell.column + cell.columnSpan) - column,
      text: cell.words.map(({ text }) => text).join(' '),
    }
  })
  const firstRow = Math.min(...rows)
  return {
    ...getBounds(filled.flatMap(({ words }) => words)),
    cells,
    cellWords: filled.map(({ words }) => words),
    headerRowCount: countHeaderRows(cells),
    hasBoldHeader: filled.every(({ row, words }) => row > firstRow || words.every(({ bold }) => bold)),
  }
}

/** The first row is a header unless it has amounts. The header extends to the subheadings of its merged cells. */
function countHeaderRows(cells: readonly TableCell[]): number {
  const firstRow = cells.filter(({ row }) => row === 0)
  // Beside a heading that is centred on its group of rows, the first row's label is in the second column.
  const hasSecondLabel = (row: number): boolean =>
    cells.some((cell) => cell.row === row && cell.column === 1 && cell.columnSpan === 1 && /\p{L}{2}/u.test(cell.text))
  const hasLabel =
    firstRow[0]?.column === 0 ||
    (hasSecondLabel(0) && hasSecondLabel(1) && firstRow.slice(1).every(({ text }) => isAmount(text)))
  if (hasLabel && firstRow.some(({ column, text }) => column > 0 && isAmount(text))) return 0
  let count = 1
  for (const { row, column, rowSpan, columnSpan } of cells) {
    if (row >= Math.min(count, MAX_HEADER_ROWS)) break
    const below = cells.filter(
      (cell) => cell.row === row + rowSpan && cell.column >= column && cell.column < column + columnSpan,
    )
    const hasSubheadings = below.length > 1 && !below.some(({ text }) => isAmount(text))
    count = Math.max(count, row + rowSpan + (hasSubheadings ? 1 : 0))
  }
  return Math.min(count, MAX_HEADER_ROWS, Math.max(0, countRows(cells) - 1))
}

/** The number of rows that have at least two cells. */
export function countMultiCellRows({ cells }: Grid): number {
  return [...Map.groupBy(cells, ({ row }) => row).values()].filter((row) => row.length > 1).length
}
