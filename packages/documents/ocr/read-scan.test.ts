import { grayscale, type PDFPage } from 'pdf-lib'
import sharp from 'sharp'
import { expect, test } from 'vitest'
import { createTestPdf, layOutLines } from '../testing/create-pdf.ts'
import { createScan } from '../testing/create-scan.ts'
import { INVOICE } from '../testing/invoice.ts'
import { extractPages, extractTexts } from '../testing/read-file.ts'

function drawRule(page: PDFPage, left: number, top: number, right: number, bottom: number) {
  page.drawLine({ start: { x: left, y: 792 - top }, end: { x: right, y: 792 - bottom }, thickness: 0.8 })
}

test('reads underlined values and lone digits in a ruled table, at 90 dpi', async () => {
  const cells = [
    ['Crates', '7', '415.20'],
    ['Pallets', '3', '86.00'],
  ]
  const texts = [
    { text: 'Supplier', x: 72, y: 100 },
    { text: 'Northern Timber', x: 160, y: 100 },
    ...cells.flatMap((row, rowIndex) =>
      row.map((text, column) => ({ text, x: 76 + 100 * column, y: 153 + 18 * rowIndex })),
    ),
  ]
  const pdf = await createTestPdf([texts], {
    edit(page) {
      drawRule(page, 130, 100.5, 400, 100.5)
      for (const y of [140, 158, 176]) drawRule(page, 72, y, 372, y)
      for (const x of [72, 172, 272, 372]) drawRule(page, x, 140, x, 176)
    },
  })
  const read = await extractTexts(await createScan(pdf, 1, 1000))
  expect(read.sort()).toEqual(['Supplier', 'Northern', 'Timber', ...cells.flat()].sort())
})

test('reads white text on a dark bar and grey text, beside black text', async () => {
  const pdf = await createTestPdf([layOutLines(['Payable on receipt'])], {
    edit(page) {
      page.drawRectangle({ x: 60, y: 630, width: 400, height: 28, color: grayscale(0.15) })
      page.drawText('Balance due 940.00', { x: 72, y: 640, size: 12, color: grayscale(1) })
      page.drawText('Thank you kindly', { x: 72, y: 560, size: 12, color: grayscale(0.65) })
    },
  })
  expect((await extractTexts(await createScan(pdf))).join(' ')).toBe(
    'Payable on receipt Balance due 940.00 Thank you kindly',
  )
})

test('finds no words on a blank scan', async () => {
  const blank = await sharp({ create: { width: 800, height: 1000, channels: 3, background: '#e8e4d8' } })
    .jpeg()
    .toBuffer()
  expect(await extractPages(blank)).toMatchObject([{ width: 800, height: 1000, words: [] }])
})

test("leaves a report's photographs and logos unread", async () => {
  const sign = await createScan(await createTestPdf([[{ text: 'OPEN DAILY', x: 60, y: 400, size: 70 }]]), 1, 600)
  const photo = await sharp(sign).linear(0.5, 0).png().toBuffer()
  const pdf = await createTestPdf([INVOICE], {
    async edit(page) {
      page.drawImage(await page.doc.embedPng(photo), { x: 40, y: 60, width: 250, height: 320 })
      page.drawImage(await page.doc.embedPng(sign), { x: 320, y: 60, width: 250, height: 320 })
    },
  })
  const [page] = await extractPages(pdf)
  expect(page).toMatchObject({ origin: 'text', imageShare: expect.closeTo(0.33, 2) })
  expect(page!.words).toHaveLength(17)
})
