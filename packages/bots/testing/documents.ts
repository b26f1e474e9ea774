import { createTestPdf, layOutLines } from '../../documents/testing/create-pdf.ts'

export function createInvoice(total: string) {
  return createTestPdf([
    layOutLines([
      'Invoice 1042',
      'This invoice is from Northwind Traders, for the office chairs that it delivered in May.',
    ]),
    layOutLines(['Payment is by bank transfer within thirty days.', `Total due: ${total}`]),
  ])
}

/** A text file and a question on it. The answer to the follow-up "and in 2023?" is 185. */
export const STAFF = {
  bytes: Buffer.from('The company had 120 employees in 2022. After the merger, the company had 185 employees in 2023.'),
  question: 'How many employees did the company have in 2022?',
}
