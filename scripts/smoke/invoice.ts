import { PDFDocument } from 'pdf-lib'

export const QUESTION = 'What is the total due?'
export const ANSWER = '$3,210.00'
export const LINES = [
  'Invoice 1042',
  'This invoice is from Northwind Traders, for office chairs.',
  `Total due: ${ANSWER}`,
]

/** Each call returns different bytes, so that no check finds cached work or deletes one of the user's documents. */
export async function createInvoice(): Promise<Uint8Array> {
  const pdf = await PDFDocument.create()
  pdf.setTitle(`pinpage smoke test ${crypto.randomUUID()}`)
  pdf.addPage().drawText(LINES.join('\n'), { x: 72, y: 720, size: 12, lineHeight: 24 })
  return pdf.save()
}
