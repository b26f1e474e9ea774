import { createHash } from 'node:crypto'
import { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { createDeflate } from 'node:zlib'
import sharp from 'sharp'
import { expect, test } from 'vitest'
import { createExtractor } from './extractor.ts'
import { documentSettings } from './settings.ts'
import { createTestPdf } from './testing/create-pdf.ts'
import { addNestedForms } from './testing/edge-case-files.ts'
import { INVOICE } from './testing/invoice.ts'
import { extractPages } from './testing/read-file.ts'

test('a page that decompresses past the memory limit is unreadable, and the rest are read', async () => {
  const spaces = Array(1200).fill(Buffer.alloc(1_000_000, ' '))
  const bomb = await buffer(Readable.from(spaces).pipe(createDeflate({ level: 1 })))
  const pdf = await createTestPdf([[], INVOICE], {
    edit({ doc: { context }, node }, index) {
      if (index === 0) node.addContentStream(context.register(context.stream(bomb, { Filter: 'FlateDecode' })))
    },
  })
  const [first, second] = await extractPages(pdf)
  expect(first!.unreadable).toMatch(/memory/)
  expect(second!.words).toHaveLength(17)
})

test('a file whose every page hangs is rejected after three timeouts', async () => {
  const shortTimeoutExtractor = createExtractor(documentSettings.parse({ workers: 1, pageSeconds: 2 }))
  const file = await shortTimeoutExtractor.open(await createTestPdf(Array(500).fill([]), { edit: addNestedForms }))
  const pages = await Promise.allSettled(Array.from({ length: 500 }, (_, index) => file.extractPage(index + 1)))
  await file.close()
  await shortTimeoutExtractor.close()
  expect(pages.filter((page) => page.status === 'fulfilled')).toHaveLength(3)
  expect(pages.at(-1)).toMatchObject({ reason: { code: 'damaged_file' } })
})

test('a page of noise yields almost no words', async () => {
  const pixels = createHash('shake256', { outputLength: 600 * 800 })
    .update('seed')
    .digest()
  const noise = sharp(pixels, { raw: { width: 600, height: 800, channels: 1 } })
  const [page] = await extractPages(await noise.resize(2400).png().toBuffer())
  expect(page!.unreadable).toBeUndefined()
  expect(page!.words.length).toBeLessThan(20)
})

test.each([
  [1, 1],
  [3, 9000],
  [9000, 3],
])('an image of %i by %i pixels is a page with no words', async (width, height) => {
  const png = await sharp({ create: { width, height, channels: 3, background: 'black' } })
    .png()
    .toBuffer()
  expect(await extractPages(png)).toMatchObject([{ width, height, words: [] }])
})

test('a PDF of 3,000 pages gives each page its own words', async () => {
  const numbers = Array.from({ length: 3000 }, (_, index) => `${index + 1}`)
  const pages = await extractPages(await createTestPdf(numbers.map((text) => [{ text, x: 72, y: 72 }])))
  expect(pages.map((page) => page.words[0]!.text)).toEqual(numbers)
})
