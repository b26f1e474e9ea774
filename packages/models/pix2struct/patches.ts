import { PinpageError } from '../../core/errors.ts'
import type { Matrix } from '../../core/matrix.ts'
import { extractPatches, type Raster } from '../vision/raster.ts'
import { resampleImage } from '../vision/resample.ts'

const MAX_PATCHES = 2048
const PATCH_SIZE = 16
/** A very narrow page, scaled to its banner's width, could exhaust memory. */
const MAX_JOINED_PIXELS = 100_000_000

/** A row for each patch, in reading order, of the banner above the page. */
export function createPatches(banner: Raster, page: Raster): Matrix & { columns: number } {
  const joined = stackImages([banner, page])
  const { mean, deviation } = computeStatistics(joined.pixels)
  const scale = Math.sqrt(MAX_PATCHES * (PATCH_SIZE / joined.height) * (PATCH_SIZE / joined.width))
  const countPatches = (side: number): number =>
    Math.max(Math.min(Math.floor((scale * side) / PATCH_SIZE), MAX_PATCHES), 1)
  const [rows, columns] = [countPatches(joined.height), countPatches(joined.width)]
  const fitted = resampleImage(joined, columns * PATCH_SIZE, rows * PATCH_SIZE, 'bilinear')
  return { ...extractPatches(fitted, PATCH_SIZE, mean, deviation), columns }
}

/** Stacks `images` vertically, each scaled to the maximum width. */
function stackImages(images: Raster[]): Raster {
  const width = Math.max(...images.map((image) => image.width))
  const heights = images.map((image) => Math.trunc(image.height * (width / image.width)))
  const height = heights.reduce((sum, part) => sum + part)
  if (width * height > MAX_JOINED_PIXELS) {
    throw new PinpageError('too_large', `The page and its question come to more than ${MAX_JOINED_PIXELS} pixels.`)
  }
  const pixels = new Float32Array(width * height * 3)
  let top = 0
  for (const [index, image] of images.entries()) {
    pixels.set(resampleImage(image, width, heights[index]!, 'bicubic').pixels, top * width * 3)
    top += heights[index]!
  }
  return { width, height, pixels }
}

function computeStatistics(pixels: Raster['pixels']): { mean: number; deviation: number } {
  let sum = 0
  let squares = 0
  for (let index = 0; index < pixels.length; index++) {
    sum += pixels[index]!
    squares += pixels[index]! * pixels[index]!
  }
  const mean = sum / pixels.length
  return { mean, deviation: Math.sqrt(Math.max(squares / pixels.length - mean * mean, 1 / pixels.length)) }
}
