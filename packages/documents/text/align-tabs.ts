import { groupAdjacent } from '../../core/tables/body-rows.ts'

const INNER_TAB = /\S *\t\s*\S/
/** In characters. */
const COLUMN_GAP = 4

/**
 * Pads the fields of consecutive tab-separated lines to common columns. With fixed tab stops, a long field would move
 * the rest of its row under other headings. A block that would be wider than `maxLength` is unchanged.
 */
export function alignTabbedLines(lines: readonly string[], maxLength: number): string[] {
  const isTabbed = (line: string): boolean => line.length <= maxLength && INNER_TAB.test(line)
  const blocks = groupAdjacent(lines, ([first], line) => isTabbed(first!) && isTabbed(line) && !line.startsWith('\f'))
  return blocks.flatMap((block) => {
    const rows = block.length > 1 ? splitFields(block) : undefined
    if (!rows) return block
    const widths = rows[0]!.map((_, column) => rows.reduce((max, row) => Math.max(max, row[column]?.length ?? 0), 0))
    const aligned = rows.map((row) =>
      row
        .map((field, column) => field.padEnd(widths[column]! + COLUMN_GAP))
        .join('')
        .trimEnd(),
    )
    return aligned.every(({ length }) => length <= maxLength) ? aligned : block
  })
}

/** Undefined if only the tab stops say which column a field is in. */
function splitFields(lines: readonly string[]): string[][] | undefined {
  const rows = lines.map((line) => line.split('\t'))
  // Repeated tabs only align the values if every row has as many. Otherwise they mark empty fields.
  const values = rows.map((row) => row.filter(Boolean))
  if (values.every(({ length }) => length === values[0]!.length)) return values
  const [header] = rows
  return header!.slice(1).every(Boolean) && rows.every(({ length }) => length <= header!.length) ? rows : undefined
}
