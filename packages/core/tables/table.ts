import { z } from 'zod'

const cellSchema = z.object({
  row: z.int().min(0).describe('Counted from 0.'),
  column: z.int().min(0).describe('Counted from 0.'),
  rowSpan: z.int().min(1),
  columnSpan: z.int().min(1),
  text: z.string(),
})

export const tableSchema = z.object({
  pages: z.array(z.int().min(1)).describe('The pages that the table is on, counted from 1.'),
  headerRowCount: z.int().min(0).describe('The number of leading rows that hold column headings.'),
  cells: z.array(cellSchema).describe('Row by row. Empty cells are omitted.'),
})

export type TableCell = z.infer<typeof cellSchema>
export type Table = z.infer<typeof tableSchema>

export function countRows(cells: readonly TableCell[]): number {
  return cells.reduce((count, { row, rowSpan }) => Math.max(count, row + rowSpan), 0)
}

export function countColumns(cells: readonly TableCell[]): number {
  return cells.reduce((count, { column, columnSpan }) => Math.max(count, column + columnSpan), 0)
}

/** The table as a rectangular array. A merged cell's text is at its top left position. */
export function toTextRows({ cells }: Pick<Table, 'cells'>): string[][] {
  const columnCount = countColumns(cells)
  const rows = Array.from({ length: countRows(cells) }, () => new Array<string>(columnCount).fill(''))
  for (const { row, column, text } of cells) rows[row]![column] = text
  return rows
}

/** Concatenates the tables of several documents, with pages numbered across them as in an answer. */
export function concatTables(documents: readonly { pageCount: number; tables: readonly Table[] }[]): Table[] {
  let pageCountBefore = 0
  return documents.flatMap(({ pageCount, tables }) => {
    const offset = pageCountBefore
    pageCountBefore += pageCount
    return tables.map((table) => ({ ...table, pages: table.pages.map((page) => page + offset) }))
  })
}
