import * as fc from 'fast-check'
import sharp from 'sharp'
import { describe, expect, test } from 'vitest'
import { cosine } from '../../core/matrix.ts'
import { concatFloats } from '../graph/weights.ts'
import { drawBanner, wrapText } from '../pix2struct/banner.ts'
import { createPatches } from '../pix2struct/patches.ts'
import { splitIntoTiles } from '../smolvlm/tiles.ts'
import { computeMaxDifference, readFixture, readReference, type Sample, takeSample } from '../testing/reference.ts'
import { decodeImage, type Raster } from './raster.ts'
import { resampleImage } from './resample.ts'

const expected = readReference('images')
const page = await decodeImage(readFixture('page.png'))

test.each<{ size: [number, number]; rows: number; columns: number; pixels: Sample }>(expected.tiles)(
  "SmolVLM's tiles of a $size image match Transformers",
  ({ size, rows, columns, pixels }) => {
    const { tiles, ...grid } = splitIntoTiles(resampleImage(page, ...size, 'bicubic'), 512)
    expect(grid).toEqual({ rows, columns })
    const all = concatFloats(tiles.map((tile) => new Float32Array(tile.pixels)))
    expect(computeMaxDifference(takeSample(all, pixels), pixels.values)).toBeLessThanOrEqual(1)
  },
)

describe("Pix2Struct's input matches Transformers", () => {
  test('patches', async () => {
    const { values, columns } = createPatches(await decodeImage(readFixture('banner-0.png')), page)
    expect(columns).toBe(expected.patches.columns)
    expect(
      computeMaxDifference(takeSample(values, expected.patches.values), expected.patches.values.values),
    ).toBeLessThan(1e-3)
  })

  test('line breaks', () => {
    for (const { text, lines } of expected.wrapped) expect(wrapText(text)).toEqual(lines)
  })

  test.each([0, 1, 2])('banner %i', async (index) => {
    const [actual, expectedImage] = [
      await drawBanner(expected.banners[index]),
      await decodeImage(readFixture(`banner-${index}.png`)),
    ]
    expect(
      computeMaxDifference([actual.width, actual.height], [expectedImage.width, expectedImage.height]),
    ).toBeLessThanOrEqual(1)
    const getDarkness = (image: Raster) =>
      resampleImage(image, expectedImage.width, expectedImage.height, 'bilinear').pixels.map((value) => 255 - value)
    expect(cosine(getDarkness(actual), getDarkness(expectedImage))).toBeGreaterThan(0.88)
  })
})

test('wrapping loses no character and exceeds no line width', async () => {
  const property = fc.property(
    fc.string({ unit: fc.constantFrom('a', 'bcdefghij', ' ', '-', '\n'), size: 'large' }),
    (text) => {
      const lines = wrapText(text)
      expect(lines.join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''))
      expect(lines.filter((line) => line.length > 80)).toEqual([])
    },
  )
  await fc.assert(property)
})

test.each(['', '</svg><b> & "x"', 'कुल राशि क्या है? 合計 🙂 ما'])('draws a banner for %j', async (question) => {
  const { width, pixels } = await drawBanner(question)
  expect(width).toBeGreaterThanOrEqual(10)
  expect(pixels.includes(0)).toBe(question !== '')
})

test('grey, transparent and 16-bit images decode to the same three channels', async () => {
  const grey = () => sharp({ create: { width: 2, height: 1, channels: 3, background: '#fff' } })
  const clear = sharp({ create: { width: 2, height: 1, channels: 4, background: '#0000' } })
  for (const image of [grey().toColourspace('b-w'), grey().toColourspace('rgb16'), clear]) {
    expect([...(await decodeImage(await image.png().toBuffer())).pixels]).toEqual(Array(6).fill(255))
  }
})

test.each([new Uint8Array(), readFixture('page.png').subarray(0, 900)])('rejects a corrupt image', async (bytes) => {
  await expect(decodeImage(bytes)).rejects.toMatchObject({ code: 'invalid_request' })
})
