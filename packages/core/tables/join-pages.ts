import { isEqual } from 'es-toolkit'
import { groupAdjacent } from './body-rows.ts'
import { getOverlap, getWidth } from './geometry.ts'
import type { PageTable } from './page-tables.ts'
import { countColumns, countRows, type Table, type TableCell } from './table.ts'

/** Joins the parts of each table that runs over pages, and drops its repeated headings. */
export function joinPageTables(pageTables: readonly PageTable[]): Table[] {
  return groupAdjacent(pageTables, continuesTable).map((parts) => {
    const first = parts[0]!
    let rowOffset = 0
    const cells = parts.flatMap((part) => {
      const skippedRowCount = part !== first && repeatsHeader(first, part) ? first.headerRowCount : 0
      const shift = rowOffset - skippedRowCount
      rowOffset = shift + countRows(part.cells)
      return part.cells.filter(({ row }) => row >= skippedRowCount).map((cell) => ({ ...cell, row: cell.row + shift }))
    })
    return { pages: parts.map(({ page }) => page), headerRowCount: first.headerRowCount, cells }
  })
}

export function continuesTable(parts: readonly PageTable[], next: PageTable): boolean {
  const [first, last] = [parts[0]!, parts.at(-1)!]
  if (!isAdjacent(last, next)) return false
  if (repeatsHeader(first, next)) return true
  if (getOverlap(last, next) < 0.8 * Math.max(getWidth(last), getWidth(next))) return false
  return next.headerRowCount === 0 || (first.hasBoldHeader && !next.hasBoldHeader)
}

/** Whether only a page break separates two tables with the same number of columns. */
export function isAdjacent(last: PageTable, next: PageTable): boolean {
  const isNextPage = next.page === last.page + 1 && next.sourceKey === last.sourceKey
  return isNextPage && last.endsPage && next.startsPage && countColumns(next.cells) === countColumns(last.cells)
}

export function repeatsHeader(first: PageTable, next: PageTable): boolean {
  const getHeader = ({ cells }: PageTable): TableCell[] => cells.filter(({ row }) => row < first.headerRowCount)
  return first.headerRowCount > 0 && isEqual(getHeader(first), getHeader(next))
}
