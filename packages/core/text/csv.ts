import { stringify } from 'csv-stringify/sync'
import { stripControlCharacters } from './control-characters.ts'

/** Text that a spreadsheet would evaluate as a formula is prefixed with an apostrophe. Numbers are unchanged. */
export function formatCsvRow(cells: readonly (string | number)[]): string {
  const safe = cells.map((cell) =>
    typeof cell === 'number' ? cell : stripControlCharacters(cell).replace(/^(?=\s*[=+\-@＝＋－＠])/, "'"),
  )
  return stringify([safe], { quoted_match: /;/, eof: false })
}
