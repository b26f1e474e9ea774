import { dropRightWhile, dropWhile, range } from 'es-toolkit'
import type { Page } from '../page.ts'
import { findCell } from '../page-location.ts'
import { groupAdjacent } from './body-rows.ts'
import type { TextBox } from './geometry.ts'
import { createGrid, type Grid } from './grid.ts'

type SheetCell = { left: number; words: TextBox[] }

/** The tables of a sheet's page, from its known cells. `words` has the same indexes as `page.words`. */
export function findSheetTables(page: Page, words: readonly TextBox[]): Grid[] {
  const wordIndexes = Map.groupBy(range(words.length), (index) => findCell(page, page.words[index]!.box))
  const anchors = (page.source?.cells ?? []).filter((anchor) => wordIndexes.has(anchor))
  const rows = [...Map.groupBy(anchors, ([, , top]) => top).values()].map((row) =>
    row.map(
      (anchor): SheetCell => ({ left: anchor[1], words: wordIndexes.get(anchor)!.map((index) => words[index]!) }),
    ),
  )
  // Only headers are typeset in bold. A row with one cell above or below a table is a title or a note.
  const isHeader = (row: SheetCell[]): boolean => row.length > 1 && row[0]!.words[0]!.bold
  const isSingleCell = (row: SheetCell[]): boolean => row.length === 1
  return groupAdjacent(rows, (table, row) => !isHeader(row) || isHeader(table.at(-1)!))
    .map((table) => dropRightWhile(dropWhile(table, isSingleCell), isSingleCell))
    .filter((table) => table.length > 1)
    .map((table) => ({
      // `createGrid` renumbers the columns from 0.
      ...createGrid(
        table.flatMap((cells, row) =>
          cells.map(({ left, words }) => ({ row, column: left, rowSpan: 1, columnSpan: 1, words })),
        ),
      ),
      headerRowCount: table.filter(isHeader).length,
    }))
}
