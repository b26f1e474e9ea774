import { maxBy } from 'es-toolkit/array'
import { parseCsv } from 'hucre/csv'
import { formatCellName, isFigure, type Sheet } from './sheet.ts'

const DELIMITERS = [',', ';', '\t']
/** Excel's optional first line, which names the delimiter. */
const DELIMITER_LINE = /^"?sep=(.)"?\n/i
const SAMPLE_LENGTH = 200_000
const MIN_TAB_COLUMNS = 3
const MAX_TITLE_ROWS = 12
const MAX_HEADER_LENGTH = 200
const MIN_MATCHING_FRACTION = 0.6
/** Code, JSON, aligned columns or a Markdown table. */
const NON_HEADER_SYNTAX = /[{}]|\w=\S|\S {3,}\S| \| /

/** Undefined unless `text` is a table of delimited values. File names are unavailable, so the content decides. */
export function parseCsvSheet(text: string): Sheet | undefined {
  const [delimiterLine = '', declared] = DELIMITER_LINE.exec(text) ?? []
  const body = text.slice(delimiterLine.length)
  const delimiter = declared ?? detectDelimiter(body.slice(0, SAMPLE_LENGTH))
  if (!delimiter) return undefined
  const rows = parseRecords(body, delimiter).map((fields, row) =>
    fields.flatMap((field, column) =>
      field.trim() ? [{ name: formatCellName(row, column), column, text: field.trim() }] : [],
    ),
  )
  return { rows: rows.filter((row) => row.length > 0) }
}

function parseRecords(text: string, delimiter: string): string[][] {
  return parseCsv(text, { delimiter, typeInference: false, skipEmptyRows: false }) as string[][]
}

function detectDelimiter(sample: string): string | undefined {
  const candidates = DELIMITERS.filter((delimiter) => sample.includes(delimiter)).map((delimiter) => {
    const records = parseRecords(sample, delimiter).filter((fields) => countValues(fields) > 0)
    if (delimiter === '\t' && isAlignedByTabs(records)) return { delimiter, score: 0 }
    const scores = records.slice(0, MAX_TITLE_ROWS + 1).map((_, index) => scoreTable(records, index, delimiter))
    return { delimiter, score: Math.max(0, ...scores) }
  })
  const best = maxBy(candidates, ({ score }) => score)
  return best?.score ? best.delimiter : undefined
}

/** Tabs also indent text, follow a label or a list's marker, and align columns, which leaves empty fields at varying positions. */
function isAlignedByTabs(records: readonly string[][]): boolean {
  const rows = records.filter(({ length }) => length > 1)
  const isIndented = rows.filter(([first]) => first === '').length > rows.length / 2
  const valueCounts = new Set(rows.map(countValues))
  const patterns = new Set(rows.map((fields) => fields.map(Boolean).join()))
  return isIndented || Math.max(...valueCounts) < MIN_TAB_COLUMNS || (valueCounts.size === 1 && patterns.size > 1)
}

/** The number of fields in the table that starts at `records[headerIndex]`, or 0 if no table starts there. */
function scoreTable(records: readonly string[][], headerIndex: number, delimiter: string): number {
  const header = records[headerIndex]!
  const body = records.slice(headerIndex + 1)
  // Some programs omit a row's trailing empty fields.
  const minLength = Math.min(header.length, Math.max(3, header.length / 2))
  const matching = body.filter(({ length }) => length >= minLength && length <= header.length)
  const minRowCount = Math.max(getMinRowCount(header), headerIndex / 3, MIN_MATCHING_FRACTION * body.length)
  if (matching.length < minRowCount || !isHeader(header, delimiter)) return 0
  // Prose has a space after its commas. A table that has too must be regular throughout.
  const isSpaced = header.slice(1).some((field) => /^ \S/.test(field))
  const isRegular = (fields: string[]): boolean =>
    fields.length === header.length && !/\p{L}{3}[.?!]$/u.test(fields.at(-1)!)
  if (isSpaced && (header.length < 3 || body.length < 2 || !body.every(isRegular))) return 0
  return (matching.length + 1) * header.length
}

/** The less `header` looks like one, the more rows must confirm it. */
function getMinRowCount(header: readonly string[]): number {
  if (header.length > 2 && header.every((field) => /^\p{L}/u.test(field))) return 1
  return countValues(header.filter((field) => !isFigure(field))) >= 2 ? 2 : 5
}

/** With three or more fields, the first row may be data, as in a file without a header. */
function isHeader(fields: readonly string[], delimiter: string): boolean {
  const hasThousandsSeparator = /\d,\d{3}(?!\d)/.test(fields.join(delimiter))
  return (
    countValues(fields) >= 2 &&
    !hasThousandsSeparator &&
    (fields.length > 2 || !fields.some((field) => isFigure(field) || field.includes(': '))) &&
    fields.every((field) => field.length <= MAX_HEADER_LENGTH && !NON_HEADER_SYNTAX.test(field))
  )
}

function countValues(fields: readonly string[]): number {
  return fields.filter((field) => field.trim() !== '').length
}
