import { readFileSync } from 'node:fs'
import { layOutLines, type Text } from './create-pdf.ts'

export const INVOICE: Text[] = layOutLines([
  'Harbor Lane Stationery',
  'Invoice number: 48213',
  'Customer: Fernwick Bakery',
  'Due date: March 14, 2025',
  'Total amount: $1,274.50',
])

export const PASSWORD = 'sésame'

/** Each holds INVOICE. `locked.pdf` needs PASSWORD, and `no-copying.pdf` has only an owner's password. */
export function readFixture(name: 'locked.pdf' | 'no-copying.pdf' | 'invoice.heic' | 'invoice.docx'): Buffer {
  return readFileSync(new URL(`../fixtures/${name}`, import.meta.url))
}
