import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import type { Box } from '../packages/core/page.ts'
import { createForm, NOTE_BOX } from '../packages/documents/testing/create-form.ts'
import { createTestPdf, getTextBox, layOutLines } from '../packages/documents/testing/create-pdf.ts'
import { corruptPage, EDGE_CASE_FILES, TOTAL, writeRaw } from '../packages/documents/testing/edge-case-files.ts'
import { expectBox } from '../packages/documents/testing/expect-box.ts'
import { INVOICE, PASSWORD, readFixture } from '../packages/documents/testing/invoice.ts'
import { createPinpage } from '../packages/local/index.ts'

const directory = await mkdtemp(join(tmpdir(), 'pinpage-edge-cases-'))
const pinpage = await createPinpage({ store: join(directory, 'store'), mode: 'fast' })
afterAll(async () => {
  await pinpage.close()
  await rm(directory, { recursive: true })
})

const QUESTION = 'What is the total amount?'

async function expectAnswer(file: Uint8Array | string, question: string, text: string, boxes: Box[], page = 1) {
  const answer = await pinpage.ask(question, file)
  expect(answer).toMatchObject({ answered: true, answer: text, citations: [{ page }] })
  expect(answer.citations[0]!.boxes).toHaveLength(boxes.length)
  for (const [index, box] of boxes.entries()) expectBox(answer.citations[0]!.boxes[index], box)
  return answer
}

test.each(Object.entries(EDGE_CASE_FILES))('answers from %s', async (_, { create, box, page }) => {
  await expectAnswer(await create(), QUESTION, TOTAL, [box], page)
})

test.each(['invoice.png', 'invoice'])('answers from a PDF named %s', async (name) => {
  await writeFile(join(directory, name), await createTestPdf([INVOICE]))
  await expectAnswer(join(directory, name), QUESTION, TOTAL, [getTextBox(INVOICE[4]!, TOTAL)])
})

test.each([
  [/"mode"/, QUESTION, 'a.pdf', { mode: 'quick' }],
  [/"pages"/, QUESTION, 'a.pdf', { pages: 3 }],
  [/"question"/, new Uint8Array(1), QUESTION, {}],
  [/path or a Uint8Array/, QUESTION, new Blob(['text']), {}],
  [/path or a Uint8Array/, QUESTION, undefined, {}],
])('rejects an invalid argument with %s', (message, ...args) =>
  expect(pinpage.ask(...args)).rejects.toMatchObject({
    code: 'invalid_request',
    message: expect.stringMatching(message),
  }),
)

test('answers from a locked PDF, given its password', async () => {
  const answer = await pinpage.ask(QUESTION, readFixture('locked.pdf'), { password: PASSWORD })
  expect(answer.answer).toBe(TOTAL)
  expectBox(answer.citations[0]!.boxes[0], getTextBox(INVOICE[4]!, TOTAL))
})

test('warns of a damaged page, and gives it as the reason for a refusal', async () => {
  const pdf = await createTestPdf([INVOICE, []], { edit: (page, index) => index === 1 && corruptPage(page) })
  expect(await pinpage.ask("What is the ship's flag state?", pdf)).toMatchObject({
    answered: false,
    reason: 'partly_unreadable',
    warnings: [expect.stringMatching(/Page 2.*damaged/)],
  })
})

test('follows a sentence down its own column, and over the end of a line', async () => {
  const layOutColumn = (x: number, texts: string[]) => texts.map((text, row) => ({ text, x, y: 100 + 14 * row }))
  const left = layOutColumn(72, [
    'The mill stands on the east bank of the',
    'river, a short walk from the old market. It',
    'was restored in 1987 by the Eastbank',
    'Heritage Trust after a long campaign,',
    'and it now grinds flour twice a month for',
    'the bakeries and the shops of the town.',
  ])
  const right = layOutColumn(320, [
    'The bridge beside it is a good deal older',
    'and has carried carts since the town was',
    'founded. Its three arches were paid for by',
    'Wool Merchants of the valley, who took a',
    'toll from every traveller who crossed it',
    'until the new road was opened in the north.',
  ])
  const pdf = await createTestPdf([left.flatMap((line, row) => [line, right[row]!])])
  const answer = await pinpage.ask('Who restored the mill?', pdf)
  expect(answer.answer).toMatch(/^(the )?Eastbank Heritage Trust$/)
  const first = answer.answer!.replace(' Heritage Trust', '')
  expectBox(answer.citations[0]!.boxes[0], getTextBox(left[2]!, first))
  expectBox(answer.citations[0]!.boxes[1], getTextBox(left[3]!, 'Heritage Trust'))
})

test('joins an answer that is hyphenated over two lines', async () => {
  const texts = [
    'The parties have agreed on the place where any dispute between them is to',
    'be heard. The arbitration will be held, at the cost of both, in the city of Phila-',
    'delphia and will be conducted by one arbitrator whom both of them choose.',
  ].map((text, row) => ({ text, x: 72, y: 100 + 14 * row }))
  const boxes = [getTextBox(texts[1]!, 'Phila-'), getTextBox(texts[2]!, 'delphia')]
  await expectAnswer(await createTestPdf([texts]), 'In which city will the arbitration be held?', 'Philadelphia', boxes)
})

test("keeps the document's accents and spelling", async () => {
  const texts = layOutLines(['Order number: 5521', 'Supplier: Café Zoë Müller', 'Delivery date: May 2, 2025'])
  await expectAnswer(await createTestPdf([texts]), 'Who is the supplier?', 'Café Zoë Müller', [
    getTextBox(texts[1]!, 'Café Zoë Müller'),
  ])
})

test('expands ligatures', async () => {
  const texts = layOutLines(['Order number: 5521', 'Branch: She\uFB03eld', 'Delivery date: May 2, 2025'])
  const answer = await pinpage.ask('What is the branch?', await createTestPdf([texts]))
  expect(answer).toMatchObject({ answer: 'Sheffield', citations: [{ page: 1 }] })
  expect(answer.citations[0]!.boxes[0]!.left).toBeCloseTo(getTextBox(texts[1]!, 'She').left, 2)
})

test('joins letter-spaced words', async () => {
  const pdf = await createTestPdf([INVOICE.slice(0, 2)], {
    edit: (page) => writeRaw(page, 'BT /F 12 Tf 3 Tc 72 600 Td (CUSTOMER:) Tj 150 0 Td (FERNWICK) Tj ET'),
  })
  const box = getTextBox({ text: 'FERNWICK', x: 222, y: 192 })
  await expectAnswer(pdf, 'Who is the customer?', 'FERNWICK', [{ ...box, width: box.width + (7 * 3) / 612 }])
})

test.each([
  [
    'a text field',
    'What is the company name?',
    'Fernwick Bakery',
    getTextBox({ text: 'Fernwick Bakery', x: 202, y: 110 }),
  ],
  ['a drop-down list', 'What is the country?', 'Portugal', getTextBox({ text: 'Portugal', x: 202, y: 140 })],
  ['radio buttons', 'What is the payment method?', 'Card', getTextBox({ text: 'Card', x: 318, y: 170 })],
  [
    'a check box',
    'Send the newsletter?',
    '[checked]',
    { left: 72 / 612, top: 190 / 792, width: 14 / 612, height: 12 / 792 },
  ],
  [
    'an empty check box',
    'Is "share my address" ticked?',
    '[unchecked]',
    { left: 72 / 612, top: 220 / 792, width: 14 / 612, height: 12 / 792 },
  ],
  [
    'a typed comment',
    'What is the approval code?',
    'ZX-4410',
    getTextBox({ text: 'Approval code: ZX-4410', x: 74, y: 372, size: 10 }, 'ZX-4410'),
  ],
  ['a sticky note', 'How much is the joining fee?', '$85', NOTE_BOX],
])('answers from %s of a form', async (_, question, text, box) => {
  await expectAnswer(await createForm(), question, text, [box])
})

const TEXTS = INVOICE.map((line) => line.text)
test.each([
  ['a Word file', readFixture('invoice.docx'), 190.1],
  ['plain text', Buffer.from(TEXTS.join('\r\n')), 119.6],
  ['Markdown', Buffer.from(`# ${TEXTS.join('\n')}`), 137.4],
])('answers from %s, and warns that pinpage paginated it', async (_, bytes, y) => {
  const answer = await expectAnswer(bytes, QUESTION, TOTAL, [
    getTextBox({ text: TEXTS[4]!, x: 54, y, size: 10.5 }, TOTAL),
  ])
  expect(answer.warnings).toEqual([expect.stringContaining('set into pages')])
})
