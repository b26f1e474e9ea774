import { expect, test } from 'vitest'
import { createTestPdf } from '../packages/documents/testing/create-pdf.ts'
import { createScan } from '../packages/documents/testing/create-scan.ts'
import { askInDefaultMode, createStampedPdf } from './testing/default-mode.ts'
import { createPdf } from './testing/service.ts'

test('the default mode answers from the page image a question that shares no word with the label', async () => {
  const { answer, hasReadImage } = await askInDefaultMode(
    'Which company transports it?',
    await createScan(await createStampedPdf()),
  )
  expect(hasReadImage).toBe(true)
  expect(answer).toMatchObject({ answer: 'Northline Freight', citations: [{ page: 1 }] })
})

const invoice = await createPdf([
  [
    'Harbor Lane Stationery',
    'PO Box 4410, Portland, OR 97204',
    'Invoice number: HL-48213',
    'Invoice date: March 14, 2025',
    'Delivery date: March 18, 2025',
    'Carrier: Northline Freight',
    'Total due: $113.08',
    'Opened packs cannot be returned.',
  ],
])

test.each([
  ['Who delivers the goods?', { answer: 'Northline Freight' }],
  ['What is the PO number?', { answered: false }],
])('the default mode, with the real T5: %s', async (question, expected) => {
  expect((await askInDefaultMode(question, invoice)).answer).toMatchObject(expected)
})

test("lists the rows that make up a table's total", async () => {
  const rows = [
    ['', '2024', '2025'],
    ['Cold storage', '1,950', '1,730'],
    ['Transport', '710', '805'],
    ['Packing', '120', '135'],
    ['Total revenue', '2,780', '2,670'],
  ]
  const pdf = await createTestPdf([
    rows.flatMap((cells, row) =>
      cells.flatMap((text, column) => (text ? { text, x: 72 + 130 * column, y: 140 + 22 * row } : [])),
    ),
  ])
  const { answer } = await askInDefaultMode('Which segments are included in total revenue?', pdf)
  expect(answer.items).toEqual(['Cold storage', 'Transport', 'Packing'])
})

test('a delivery date is not the due date', async () => {
  expect((await askInDefaultMode('What is the due date?', invoice)).answer.answered).toBe(false)
})

// The shipped heads get this case wrong, as docs/accuracy.md says. A refit that passes it should remove `fails`.
test.fails('an amended value is the answer, and the original value is an alternative', async () => {
  const pdf = await createPdf([
    ['Services Agreement', 'The monthly fee is $4,000, payable in advance.'],
    ['First Amendment', 'From the date of this amendment, the monthly fee is $4,500.'],
  ])
  expect((await askInDefaultMode('What is the monthly fee?', pdf)).answer).toMatchObject({
    answer: '$4,500',
    citations: [{ page: 2 }],
    alternatives: [{ answer: '$4,000', citations: [{ page: 1 }] }],
  })
})

test('the sentence that decides a yes or no does not compete with it', async () => {
  const { answer } = await askInDefaultMode('Can I return an opened pack?', invoice)
  expect(answer).toMatchObject({ answer: 'No', kind: 'yes-no' })
})
