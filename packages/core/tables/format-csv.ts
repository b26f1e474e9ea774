import { formatCsvRow } from '../text/csv.ts'
import { type Table, toTextRows } from './table.ts'

/** An empty line separates tables. The byte-order mark makes Excel read the file as UTF-8. */
export function formatTablesCsv(tables: readonly Table[]): string {
  const blocks = tables.map((table) =>
    toTextRows(table)
      .map((row) => `${formatCsvRow(row)}\n`)
      .join(''),
  )
  return blocks.length > 0 ? `\ufeff${blocks.join('\n')}` : ''
}
