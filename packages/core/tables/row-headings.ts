import { minBy, range } from 'es-toolkit'
import { getBounds, getCentreY } from './geometry.ts'
import type { Grid } from './grid.ts'
import { countRows } from './table.ts'
import { isAmount } from './text-lines.ts'

/**
 * Extends each heading in the first column of an unruled table over the rows that it names. The heading is beside the
 * first row of its group or centred on the group, and every row has its own label in the second column.
 */
export function spanRowHeadings(grid: Grid): Grid {
  const { headerRowCount } = grid
  const entries = grid.cells.map((cell, index) => ({ cell, words: grid.cellWords[index]! }))
  const getColumn = (column: number): typeof entries =>
    entries.filter(({ cell }) => cell.column === column && cell.row >= headerRowCount && cell.columnSpan === 1)
  const [headings, labels] = [getColumn(0), getColumn(1)]
  const rowCount = countRows(grid.cells) - headerRowCount
  const isGrouped = headings.length > 0 && headings.length <= 0.7 * rowCount && labels.length === rowCount
  if (!isGrouped || labels.some(({ cell }) => isAmount(cell.text))) return grid

  const getY = ({ words }: (typeof entries)[number]): number => getCentreY(getBounds(words))
  const rows = headings.map(({ cell }) => cell.row - headerRowCount)
  const isCentred = headings[0]!.words[0]!.top > getCentreY(labels[0]!.words[0]!)
  // A page may hold a single group, whose heading is then beside its first row or its middle.
  if (headings.length === 1 && rows[0]! > 0 && Math.abs(rows[0]! - (rowCount - 1) / 2) > 0.5) return grid
  let first = 0
  for (const [index, heading] of headings.entries()) {
    const limit = rows[index + 1] ?? rowCount
    const getOffset = (last: number): number =>
      Math.abs((getY(labels[first]!) + getY(labels[last]!)) / 2 - getY(heading))
    const last = isCentred && limit < rowCount ? minBy(range(rows[index]!, limit), getOffset)! : limit - 1
    heading.cell = { ...heading.cell, row: headerRowCount + first, rowSpan: last - first + 1 }
    first = last + 1
  }
  entries.sort((a, b) => a.cell.row - b.cell.row || a.cell.column - b.cell.column)
  return { ...grid, cells: entries.map(({ cell }) => cell), cellWords: entries.map(({ words }) => words) }
}
