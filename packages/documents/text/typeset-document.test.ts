import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseCsvSheet } from '../sheets/csv.ts'
import { INVOICE, readFixture } from '../testing/invoice.ts'
import { extractor, extractPages, extractTexts } from '../testing/read-file.ts'
import { formatLines, readLayouts } from '../testing/read-layout.ts'

const TABLE = ['Item | Quantity | Price', 'Ledger paper | 40 | $310.00', 'Ink ribbon | 15 | $964.50']

test('typesets a Word file with its header, page break and table', async () => {
  const pages = await readLayouts(readFixture('invoice.docx'))
  expect(pages.map(formatLines)).toEqual([['Reference: HL-7731', ...INVOICE.map((line) => line.text)], TABLE])
  expect(pages[0]!.words.find((word) => word.text === 'Harbor')).toMatchObject({ bold: true, size: 18 })
})

test('typesets Markdown without its syntax', async () => {
  const markdown = `# Order\n\n**Buyer**: [Fernwick](https://a.example) &amp; <Co>\nDue: *May*\n\n3. Pack\n4. Ship\n\n- [x] Paid\n
${TABLE[0]}\n--- | --- | ---\n${TABLE[1]}\n${TABLE[2]}\n`
  const [page] = await readLayouts(markdown)
  expect(formatLines(page!)).toEqual([
    'Order',
    'Buyer: Fernwick & <Co>',
    'Due: May',
    '3. Pack',
    '4. Ship',
    '• [checked] Paid',
    ...TABLE,
  ])
})

test.each([
  [
    'spaces',
    'Item           Quantity    Price\nLedger paper   40          $310.00\nInk ribbon     15          $964.50',
  ],
  ['tabs', 'Item\t\tQuantity\tPrice\nLedger paper\t40\t\t$310.00\nInk ribbon\t15\t\t$964.50'],
])('keeps the columns that %s make in plain text', async (_, text) => {
  expect(formatLines((await readLayouts(text))[0]!)).toEqual(TABLE)
})

test('reads text the same with a byte-order mark and any line ends', async () => {
  const text = 'BMW lease\n\nTerm: 36 months\n'
  const clean = await readLayouts(text)
  expect(formatLines(clean[0]!)).toEqual(['BMW lease', 'Term: 36 months'])
  expect(await readLayouts(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(clean)
  expect(await readLayouts(text.replaceAll('\n', '\r'))).toEqual(clean)
})

test('keeps letters that the font lacks', async () => {
  expect(await extractTexts('請求書 Zürich')).toEqual(['請求書', 'Zürich'])
})

test('warns that pinpage paginated the file', async () => {
  expect((await extractor.open(Buffer.from('Hello'))).warnings).toEqual([expect.stringContaining('set into pages')])
})

test('keeps every word of any text, in order and on the page', async () => {
  const word = fc.stringMatching(/^[a-zA-Z0-9é,$]{1,30}$/)
  const gap = fc.constantFrom(' ', ' ', ' ', '   ', '\t', '\n', '\n\n', '\f', '\n      ')
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(word, gap), { minLength: 1, maxLength: 300, size: 'max' }), async (parts) => {
      // Commas may happen to form a CSV file, whose delimiters aren't words.
      fc.pre(parseCsvSheet(parts.flat().join('')) === undefined)
      const words = (await extractPages(parts.flat().join(''))).flatMap((page) => page.words)
      expect(words.map(({ text }) => text)).toEqual(parts.map(([text]) => text))
      for (const { box } of words) expect(Math.max(box.left + box.width, box.top + box.height)).toBeLessThan(1)
    }),
    { numRuns: 40 },
  )
})

test.each([
  ['colour codes', '# Order 5521\nThe flour was sent on \u001B[32mMonday\u001B[0m by the usual carrier.'],
  ['padding and an end-of-file mark', '# Order 5521\0\nThe flour was sent on Monday by the usual carrier.\n\u001A'],
  ['no-break spaces', '#\u00A0Order\u00A05521\nThe flour was sent on\u00A0Monday by the usual carrier.'],
])('reads text the same with %s', async (_, text) => {
  expect((await extractTexts(text)).join(' ')).toBe('Order 5521 The flour was sent on Monday by the usual carrier.')
})

test.each([
  ['UTF-16LE', Buffer.from('\uFEFFZürich: €12', 'utf16le')],
  ['UTF-16BE', Buffer.from('\uFEFFZürich: €12', 'utf16le').swap16()],
  ['Windows-1252', Buffer.from('Zürich: \x8012', 'latin1')],
])('decodes text in %s', async (_, bytes) => {
  expect(await extractTexts(bytes)).toEqual(['Zürich:', '€12'])
})
