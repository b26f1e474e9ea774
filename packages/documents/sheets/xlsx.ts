import { type Cell, readXlsx, type Sheet as Worksheet } from 'hucre/xlsx'
import { format as formatNumber, isDateFormat } from 'numfmt'
import { UNREAD_CONTENT_WARNINGS } from '../../core/unread-content.ts'
import { convertOfficeFile, packArchive } from '../office/archive.ts'
import { cleanText } from '../text/clean-text.ts'
import { formatCellName, type Sheet, type SheetCell, type SheetRow } from './sheet.ts'

/** The built-in formats that Excel displays in the viewer's locale. ISO dates are unambiguous in all of them. */
const LOCALE_DATE_FORMATS = new Map([
  ['m/d/yyyy', 'yyyy-mm-dd'],
  ['m/d/yyyy h:mm', 'yyyy-mm-dd h:mm'],
])
const DAYS_FROM_1900_TO_1904 = 1462
/** A drawing holds floating pictures, charts and text boxes. A picture inside a cell is a rich value. */
const UNREAD_PARTS = [
  {
    path: /^xl\/(drawings\/drawing|richData\/richValueRel|cellimages)[^/]*$/i,
    warning: UNREAD_CONTENT_WARNINGS.workbookPictures,
  },
  { path: /^xl\/(comments|threadedComments\/)/i, warning: UNREAD_CONTENT_WARNINGS.workbookComments },
]

/** The visible sheets, with their visible cells as Excel displays them. A formula gives its saved result. */
export function readWorkbook(bytes: Uint8Array): Promise<{ sheets: Sheet[]; warnings: string[] }> {
  return convertOfficeFile(bytes, 'XLSX', async (parts) => {
    const { sheets, dateSystem } = await readXlsx(packArchive(parts), {
      sheets: ({ hidden, veryHidden }) => !hidden && !veryHidden,
      readStyles: true,
      dates: 'serial',
      sparse: true,
    })
    const dateOffset = dateSystem === '1904' ? DAYS_FROM_1900_TO_1904 : 0
    const partNames = Object.keys(parts)
    return {
      sheets: sheets.map((sheet) => ({ name: sheet.name, rows: readRows(sheet, dateOffset) })),
      warnings: UNREAD_PARTS.filter(({ path }) => partNames.some((name) => path.test(name))).map(
        ({ warning }) => warning,
      ),
    }
  })
}

function readRows({ cells, rowDefs, columns, merges = [] }: Worksheet, dateOffset: number): SheetRow[] {
  const mergesByCell = new Map(merges.map((merge) => [`${merge.startRow},${merge.startCol}`, merge]))
  const rows = new Map<number, Map<number, SheetCell>>()
  for (const [key, cell] of cells ?? []) {
    const [row, column] = key.split(',').map(Number) as [number, number]
    const text = cleanText(formatCell(cell, dateOffset)).trim()
    if (!text || rowDefs?.get(row)?.hidden || columns?.[column]?.hidden) continue
    const sheetCell = { name: formatCellName(row, column), column, text, lastColumn: mergesByCell.get(key)?.endCol }
    rows.getOrInsertComputed(row, () => new Map()).set(column, sheetCell)
  }
  // A label that is merged across rows applies to each of them.
  for (const { startRow, endRow, startCol } of merges) {
    const label = rows.get(startRow)?.get(startCol)
    if (typeof cells?.get(`${startRow},${startCol}`)?.value !== 'string' || !label) continue
    for (let row = startRow + 1; row <= endRow && rows.has(row); row++) rows.get(row)!.set(startCol, label)
  }
  return [...rows].sort(([a], [b]) => a - b).map(([, row]) => [...row.values()].sort((a, b) => a.column - b.column))
}

function formatCell({ value, style }: Cell, dateOffset: number): string {
  if (value instanceof Date) return value.toISOString().replace(/T00:00:00\.000Z|\.\d+Z/, '')
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE'
  if (typeof value !== 'number') return value ?? ''
  const pattern = style?.numFmt ?? 'General'
  // General rounds a long identifier to six digits, which would lose it.
  if (/^(General|@)$/i.test(pattern) && Number.isSafeInteger(value)) return String(value)
  // A currency's locale selects only its symbol in Excel, and not the separators.
  const resolved = LOCALE_DATE_FORMATS.get(pattern) ?? pattern.replace(/(\[\$[^\]-]+)-[^\]]*\]/g, '$1]')
  const isDate = dateOffset > 0 && isDateFormat(resolved) && /[dy]/i.test(resolved)
  return formatNumber(resolved, isDate ? value + dateOffset : value, { throws: false, invalid: String(value) })
}
