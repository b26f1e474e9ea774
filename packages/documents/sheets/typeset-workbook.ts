import type { TypesetPage } from '../text/typeset.ts'
import { createTypesetDocument, type TypesetDocument } from '../text/typeset-document.ts'
import { typesetSheet } from './typeset-sheet.ts'
import { readWorkbook } from './xlsx.ts'

export async function typesetWorkbook(bytes: Uint8Array): Promise<TypesetDocument> {
  const workbook = await readWorkbook(bytes)
  const sheets = workbook.sheets.filter(({ rows }) => rows.length > 0)
  const pages: TypesetPage[] = []
  // Among several sheets, a question may name one.
  for (const sheet of sheets) typesetSheet(sheet, sheets.length > 1 ? sheet.name : undefined, pages)
  const document = createTypesetDocument(pages, 'This workbook')
  return { ...document, warnings: [...document.warnings, ...workbook.warnings] }
}
