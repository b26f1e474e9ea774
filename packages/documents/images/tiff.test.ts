import * as fc from 'fast-check'
import sharp from 'sharp'
import { expect, test } from 'vitest'
import { listTiffPages } from './tiff.ts'

const page = await sharp({ create: { width: 300, height: 300, channels: 3, background: 'white' } })
  .png()
  .toBuffer()
const createTwoPageImage = () => sharp([page, page], { join: { animated: true } })

test.each([false, true])('lists pages and the shape of their pixels (BigTIFF: %s)', async (bigtiff) => {
  const tiff = await createTwoPageImage().tiff({ bigtiff, xres: 8, yres: 4 }).toBuffer()
  expect(listTiffPages(tiff)).toEqual([0, 1].map((index) => ({ index, pixelAspectRatio: expect.closeTo(2) })))
})

test('takes smaller copies of a page for no pages', async () => {
  const tiff = await sharp(page).tiff({ pyramid: true, tile: true, tileWidth: 64, tileHeight: 64 }).toBuffer()
  expect((await sharp(tiff).metadata()).pages).toBeGreaterThan(1)
  expect(listTiffPages(tiff)).toHaveLength(1)
})

test('never takes a file that is cut short for one with fewer pages', async () => {
  const tiff = await createTwoPageImage().tiff().toBuffer()
  await fc.assert(
    fc.property(fc.nat(tiff.length), (length) => {
      try {
        return listTiffPages(tiff.subarray(0, length)).length === 2
      } catch (error) {
        return error.code === 'damaged_file'
      }
    }),
  )
})
