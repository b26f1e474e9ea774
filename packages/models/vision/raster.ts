import { getErrorMessage, PinpageError } from '../../core/errors.ts'
import type { Matrix } from '../../core/matrix.ts'

/** Rows from the top; each pixel is red, green and blue, from 0 to 255. */
export type Raster = { width: number; height: number; pixels: Uint8ClampedArray | Float32Array }

/** Twenty times the largest input of any model. */
const MAX_PIXELS = 80_000_000

export async function decodeImage(image: Uint8Array): Promise<Raster> {
  const { default: sharp } = await import('sharp')
  try {
    const { data, info } = await sharp(image, { limitInputPixels: MAX_PIXELS, autoOrient: true })
      .flatten({ background: 'white' })
      .toColourspace('srgb')
      .raw()
      .toBuffer({ resolveWithObject: true })
    const pixels = new Uint8ClampedArray(data.buffer, data.byteOffset, data.length)
    return { width: info.width, height: info.height, pixels }
  } catch (cause) {
    const message = `The page image can't be read: ${getErrorMessage(cause).split('\n')[0]}.`
    throw new PinpageError('invalid_request', message, { cause })
  }
}

export function cropSquare(image: Raster, left: number, top: number, size: number): Raster {
  const pixels = new Uint8ClampedArray(size * size * 3)
  for (let y = 0; y < size; y++) {
    const from = ((top + y) * image.width + left) * 3
    pixels.set(image.pixels.subarray(from, from + size * 3), y * size * 3)
  }
  return { width: size, height: size, pixels }
}

/** A row for each whole square of the image, in reading order, with its standardised values by y, x and channel. */
export function extractPatches(
  { width, height, pixels }: Raster,
  size: number,
  mean: number,
  deviation: number,
): Matrix {
  const [rows, columns] = [Math.floor(height / size), Math.floor(width / size)]
  const values = new Float32Array(rows * columns * size * size * 3)
  let to = 0
  for (let patch = 0; patch < rows * columns; patch++) {
    for (let y = 0; y < size; y++) {
      const from = ((Math.floor(patch / columns) * size + y) * width + (patch % columns) * size) * 3
      for (let index = from; index < from + size * 3; index++) values[to++] = (pixels[index]! - mean) / deviation
    }
  }
  return { values, width: size * size * 3 }
}
