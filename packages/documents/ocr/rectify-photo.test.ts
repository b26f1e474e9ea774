import sharp from 'sharp'
import { expect, test } from 'vitest'
import { layOutPage } from '../lay-out-page.ts'
import { createTestPdf, getTextBox, layOutLines } from '../testing/create-pdf.ts'
import { createScan } from '../testing/create-scan.ts'
import { extractPages } from '../testing/read-file.ts'

const SHEET = { width: 300, height: 300 }
const LABELS = layOutLines(['Garden hose', 'Wood screws', 'Subtotal', 'Sales tax', 'Total'], { x: 25, y: 80, size: 14 })
const AMOUNTS = layOutLines(['24.50', '13.25', '37.75', '2.60', '40.35'], { x: 230, y: 80, size: 14 })
const EDGE = 1200

/** From a point of the photo to a point of the sheet, both as fractions. */
function toSheet(x: number, y: number) {
  const depth = 1 - 0.45 * x + 0.1 * y
  return { x: (0.85 * x - 0.1) / depth, y: 0.5 + (1.2 * (y - 0.5)) / depth }
}

test('reads the rows of a sheet that is photographed at an angle, with boxes on the photo', async () => {
  const scan = await createScan(await createTestPdf([[...LABELS, ...AMOUNTS]], { size: SHEET }), 1, EDGE)
  const sheet = await sharp(scan).greyscale().raw().toBuffer()
  const pixels = Uint8Array.from({ length: EDGE * EDGE }, (_, index) => {
    const { x, y } = toSheet((index % EDGE) / EDGE, Math.floor(index / EDGE) / EDGE)
    return x >= 0 && x < 1 && y >= 0 && y < 1 ? sheet[Math.floor(y * EDGE) * EDGE + Math.floor(x * EDGE)]! : 70
  })
  const photo = await sharp(pixels, { raw: { width: EDGE, height: EDGE, channels: 1 } })
    .jpeg()
    .toBuffer()
  const { words, lines } = layOutPage((await extractPages(photo))[0]!)
  expect(
    lines.map(({ from, to }) =>
      words
        .slice(from, to)
        .map(({ text }) => text)
        .join(' '),
    ),
  ).toEqual(LABELS.map(({ text }, index) => `${text} ${AMOUNTS[index]!.text}`))
  const { box } = words.at(-1)!
  const centre = toSheet(box.left + box.width / 2, box.top + box.height / 2)
  const expected = getTextBox(AMOUNTS.at(-1)!, undefined, SHEET)
  expect(Math.abs(centre.x - expected.left - expected.width / 2)).toBeLessThan(0.015)
  expect(Math.abs(centre.y - expected.top - expected.height / 2)).toBeLessThan(0.015)
})
