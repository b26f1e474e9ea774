import { degrees } from 'pdf-lib'
import sharp from 'sharp'
import { expect, test } from 'vitest'
import type { Box } from '../core/page.ts'
import type { RenderOptions } from '../core/ports/opener.ts'
import { createTestPdf, getTextBox } from './testing/create-pdf.ts'
import { createScan } from './testing/create-scan.ts'
import { expectBox } from './testing/expect-box.ts'
import { extractor } from './testing/read-file.ts'

const TEXT = { text: 'Delivery by Friday (probably)', x: 54, y: 67, size: 10.5 }
const pdf = await createTestPdf([[TEXT]])
const scan = await createScan(pdf)

async function renderFirstPage(bytes: Uint8Array, options: Partial<RenderOptions> = {}) {
  return (await extractor.open(bytes)).render(1, { longestEdge: 792, format: 'png', ...options })
}

/** The bounds of the pixels that pass the test, in fractions of the image. */
async function findBounds(image: Uint8Array, predicate: (red: number, blue: number) => boolean): Promise<Box> {
  const { data, info } = await sharp(image).raw().toBuffer({ resolveWithObject: true })
  const found = [...Array(info.width * info.height).keys()].filter((index) =>
    predicate(data[3 * index]!, data[3 * index + 2]!),
  )
  const [xs, ys] = [
    found.map((index) => (index % info.width) / info.width),
    found.map((index) => Math.floor(index / info.width) / info.height),
  ]
  const [left, top] = [Math.min(...xs), Math.min(...ys)]
  return { left, top, width: Math.max(...xs) - left, height: Math.max(...ys) - top }
}
const findInkBounds = (image: Uint8Array) => findBounds(image, (red) => red < 160)

test.each([
  ['a PDF', pdf],
  ['an image', scan],
  ['a text file', Buffer.from(TEXT.text)],
])('renders %s whole, in part and with highlights', async (_, bytes) => {
  const whole = await renderFirstPage(bytes)
  expect(await sharp(whole).metadata()).toMatchObject({ format: 'png', width: 612, height: 792 })
  expectBox(await findInkBounds(whole), getTextBox(TEXT))

  const region = { left: 0.05, top: 0.05, width: 0.5, height: 0.5 }
  const part = await renderFirstPage(bytes, { region, highlights: [getTextBox(TEXT, 'Friday')] })
  const toRegionBox = (box: Box) => ({
    left: 2 * box.left - 0.1,
    top: 2 * box.top - 0.1,
    width: 2 * box.width,
    height: 2 * box.height,
  })
  expectBox(await findInkBounds(part), toRegionBox(getTextBox(TEXT)))
  expectBox(await findBounds(part, (red, blue) => red > 240 && blue < 100), toRegionBox(getTextBox(TEXT, 'Friday')))
})

test.each([
  ['a PDF rotated by flag', () => createTestPdf([[TEXT]], { edit: (page) => page.setRotation(degrees(90)) })],
  ['a sideways scan', () => sharp(scan).rotate(270).toBuffer()],
])('rotates %s upright only when requested', async (_, create) => {
  const bytes = await create()
  expect(await sharp(await renderFirstPage(bytes, { format: 'jpeg' })).metadata()).toMatchObject({
    format: 'jpeg',
    width: 792,
  })
  expectBox(await findInkBounds(await renderFirstPage(bytes, { upright: true })), getTextBox(TEXT))
})

test('rejects a region off the page and a size past the limit', async () => {
  await expect(renderFirstPage(pdf, { region: { left: 2, top: 0, width: 1, height: 1 } })).rejects.toMatchObject({
    code: 'invalid_request',
  })
  await expect(renderFirstPage(pdf, { longestEdge: 50_000 })).rejects.toMatchObject({ code: 'too_large' })
})
