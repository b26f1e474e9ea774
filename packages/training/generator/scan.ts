import sharp from 'sharp'
import type { Random } from '../datasets/random.ts'

/** Renders each page as an image whose longer side is `longestEdge` pixels. */
type RenderPages = (longestEdge: number) => Promise<Uint8Array[]>

type ScannerProfile = { bilevel: boolean; blur: number; noise: number; paper: number; specks: number; ruled: boolean }

/** Simulates one low-quality scanner: grey JPEGs, or black-and-white PNGs like a fax's. */
export async function simulateScan(
  render: RenderPages,
  random: Random,
): Promise<{ extension: string; images: Uint8Array[] }> {
  const bilevel = random.bernoulli(0.35)
  const scanner = {
    bilevel,
    blur: 0.3 + random.next() * 0.45,
    noise: random.integer(4, 24),
    paper: bilevel ? 255 : random.integer(215, 250),
    specks: random.pick([0, 100, 400, 1200]),
    ruled: random.bernoulli(0.25),
  }
  const images: Uint8Array[] = []
  // Thresholding erodes thin strokes, so it needs more pixels to stay legible.
  for (const page of await render(bilevel ? random.integer(1050, 1700) : random.integer(720, 1200))) {
    images.push(await degradeImage(page, scanner, random))
  }
  return { extension: bilevel ? 'png' : 'jpg', images }
}

async function degradeImage(page: Uint8Array, scanner: ScannerProfile, random: Random): Promise<Uint8Array> {
  const { data, info } = await sharp(page)
    .rotate((random.next() - 0.5) * 2.6, { background: 'white' })
    .blur(scanner.blur)
    .greyscale()
    .raw()
    .toBuffer({ resolveWithObject: true })
  const { width, height } = info
  const pixels = new Uint8ClampedArray(data)
  for (let index = 0; index < pixels.length; index++) {
    pixels[index] = (pixels[index]! * scanner.paper) / 255 + (random.next() - 0.5) * 2 * scanner.noise
  }
  for (let speck = 0; speck < scanner.specks; speck++) {
    const index = random.integer(0, pixels.length - 1)
    const size = random.integer(1, 2)
    for (let row = 0; row < size; row++) pixels.fill(40, index + row * width, index + row * width + size)
  }
  for (let y = random.integer(20, 200); scanner.ruled && y < height; y += Math.round(height / 9)) {
    pixels.fill(150, y * width, (y + 1) * width)
  }
  const image = sharp(pixels, { raw: { width, height, channels: 1 } }).toColourspace('b-w')
  return (scanner.bilevel ? image.threshold(175).png() : image.jpeg({ quality: random.integer(35, 80) })).toBuffer()
}
