import { range } from 'es-toolkit'
import * as fc from 'fast-check'
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'
import { expect, test } from 'vitest'
import { PinpageError } from '../../core/errors.ts'
import { formatLocation } from '../../core/page-location.ts'
import { hasUnreadContent } from '../../core/unread-content.ts'
import { DOCUMENT_LIMITS } from '../limits.ts'
import { createEml, createMsg } from '../testing/create-email.ts'
import { createPresentation, createWorkbook } from '../testing/create-office-files.ts'
import { createTestPdf } from '../testing/create-pdf.ts'
import { createScan } from '../testing/create-scan.ts'
import { INVOICE, readFixture } from '../testing/invoice.ts'
import { extractor, extractPages, extractTexts } from '../testing/read-file.ts'
import { formatFields, formatLines, readLayouts } from '../testing/read-layout.ts'

const pdf = await createTestPdf([INVOICE, INVOICE])
const workbook = await createWorkbook({
  name: 'Costs',
  rows: [
    ['Item', 'Price'],
    ['Ink', 9],
  ],
})
const logo = await createScan(pdf, 1, 120)

const attach = (filename: string, bytes: Uint8Array) => ({ filename, content: Buffer.from(bytes) })
const readLocations = async (bytes: Uint8Array) => (await readLayouts(bytes)).map((page) => formatLocation(page))

test("reads an email's headers, its HTML body and its nested attachments, and skips its logo", async () => {
  const table = '<table><tr><td>Room</td><td>$90</td></tr></table>'
  const eml = await createEml({
    text: 'View this message in a browser.',
    html: `<title>T</title><p style="display: none">Preview</p><table><tr><td>Tom &amp; Co${table}</td></tr></table><img src="cid:a">`,
    attachments: [
      attach('invoice.pdf', pdf),
      attach('old.eml', await createEml({ text: 'See this.', attachments: [attach('plan.xlsx', workbook)] })),
      { ...attach('logo.png', logo), cid: 'a' },
    ],
  })
  const pages = await readLayouts(eml)
  expect(formatLines(pages[0]!)).toEqual([
    'From: Zoë <desk@example.com>',
    'Date: Mon, 02 Feb 2026 09:12:00 +0000',
    'Subject: Your stay',
    'Attachments: invoice.pdf, old.eml',
    'Tom & Co',
    'Room | $90',
  ])
  expect(pages.slice(1, -1).map((page) => formatLocation(page))).toEqual([
    'invoice.pdf, page 1',
    'invoice.pdf, page 2',
    'old.eml',
  ])
  expect(formatFields(pages)).toContain('Ink / Price = 9 @ old.eml > plan.xlsx, sheet "Costs", cell B2')
  const [file, attached] = [await extractor.open(eml), await extractor.open(pdf)]
  const options = { longestEdge: 200, format: 'png' } as const
  expect(await file.render(2, options)).toEqual(await attached.render(1, options))
  expect(hasUnreadContent(file)).toBe(false)
})

test('reads an Outlook message with its attachment', async () => {
  const pages = await readLayouts(createMsg('Reference: KQ7\r\n', { name: 'plan.xlsx', bytes: workbook }))
  expect(formatLines(pages[0]!)).toEqual([
    'From: Zoë',
    'Subject: Your stay',
    'Attachments: plan.xlsx',
    'Reference: KQ7',
  ])
  expect(formatFields(pages)).toContain('Ink / Price = 9 @ plan.xlsx, sheet "Costs", cell B2')
})

test("appends a PDF's embedded files to its own pages", async () => {
  const portfolio = await createTestPdf([INVOICE], { edit: ({ doc }) => doc.attach(pdf, 'bid.pdf') })
  expect(await readLocations(portfolio)).toEqual([undefined, 'bid.pdf, page 1', 'bid.pdf, page 2'])
})

test("reads a Word file's large picture, and warns of a small one", async () => {
  function createDocx(picture: Uint8Array) {
    const parts = unzipSync(readFixture('invoice.docx'))
    const type = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships/image'
    const relationships = strFromU8(parts['word/_rels/document.xml.rels']!).replace(
      '</Relationships>',
      `<Relationship Id="r99" Type="${type}" Target="media/image1.png"/>$&`,
    )
    return zipSync({
      ...parts,
      'word/_rels/document.xml.rels': strToU8(relationships),
      'word/media/image1.png': picture,
    })
  }
  const page = (await readLayouts(createDocx(await createScan(pdf, 1, 1200)))).at(-1)!
  expect([formatLocation(page), page.words[0]!.text]).toEqual(['picture image1.png', 'Harbor'])
  const withLogo = await extractor.open(createDocx(logo))
  expect([withLogo.pageCount, hasUnreadContent(withLogo)]).toEqual([2, true])
})

async function createNestedEml(depth: number): Promise<Buffer> {
  return createEml({ text: 'Hello', attachments: depth > 0 ? [attach('m.eml', await createNestedEml(depth - 1))] : [] })
}

const createEmlWithFile = (bytes: Uint8Array) =>
  createEml({ attachments: [attach('a.bin', bytes), attach('b.txt', strToU8('Hello'))] })

test.each([
  ['a locked PDF', () => createEmlWithFile(readFixture('locked.pdf')), 2, /"a.bin" isn't read: .*locked/],
  ['an archive', () => createEmlWithFile(zipSync({ 'a.pdf': pdf })), 2, /"a.bin" isn't read: .*ZIP\.$/],
  ['deep nesting', () => createNestedEml(6), 4, /4 levels of nesting, and the limit is 3/],
  [
    'too many files',
    () => createEml({ attachments: range(102).map((index) => attach(`${index}.txt`, strToU8('Hello'))) }),
    101,
    /102 attachments, and the limit is 100/,
  ],
  [
    'a file that unpacks past the limit',
    () =>
      createTestPdf([INVOICE], {
        edit: ({ doc }) => doc.attach(new Uint8Array(DOCUMENT_LIMITS.attachmentBytes + 1), 'a.txt'),
      }),
    1,
    /"a.txt" isn't read: .*size limit/,
  ],
])('warns of %s, and reads the rest', async (_, create, pageCount, warning) => {
  const file = await extractor.open(await create())
  expect([file.pageCount, hasUnreadContent(file)]).toEqual([pageCount, true])
  expect(file.warnings.at(-1)).toMatch(warning)
})

test.each([
  ['XLSX', async () => zipSync(unzipSync(workbook), { level: 0 })],
  ['PPTX', () => createPresentation((presentation) => presentation.addSlide().addText('Hello', {}))],
  ['EML', () => createEml({ html: '<p>Hello', attachments: [attach('plan.xlsx', workbook)] })],
  ['MSG', async () => createMsg('Hello', { name: 'a.txt', bytes: strToU8('Hello') })],
])('reads %s with any bytes overwritten, or rejects it with a non-retryable error', async (_, create) => {
  const original = await create()
  expect(await extractTexts(original)).not.toEqual([])
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.nat(original.length - 1), fc.nat(255)), { minLength: 1 }),
      async (changes) => {
        const bytes = new Uint8Array(original)
        for (const [index, value] of changes) bytes[index] = value
        const outcome = await extractPages(bytes).catch((error) => error)
        if (outcome instanceof PinpageError) expect(outcome.retryable).toBe(false)
        else expect(outcome).toBeInstanceOf(Array)
      },
    ),
    { seed: 17, numRuns: 30 },
  )
})
