import { type GreyImage, getNeighbours } from './grey-image.ts'

const BLOCK = 24
/** A dot differs by this much from the pixels two steps away on all four sides. */
const DOT_CONTRAST = 30
/** Of a block's pixels. Small print stays well below it. */
const MIN_DOT_FRACTION = 0.12
const BLUR = [1, 4, 6, 4, 1]

/** Blurs halftone dots, so that text on a shaded background can be thresholded. */
export function descreen(image: GreyImage): void {
  const columns = Math.ceil(image.width / BLOCK)
  const dots = countDots(image, columns)
  const isDotted = (block: number): boolean => dots[block]! > MIN_DOT_FRACTION * BLOCK ** 2
  const blocks = [...dots.keys()].filter((block) => getNeighbours(block, columns).filter(isDotted).length >= 4)
  if (blocks.length === 0) return
  const sharp = image.data.slice()
  for (const block of blocks) blurBlock(image, sharp, (block % columns) * BLOCK, Math.floor(block / columns) * BLOCK)
}

function countDots({ data, width, height }: GreyImage, columns: number): Uint16Array {
  const dots = new Uint16Array(columns * Math.ceil(height / BLOCK))
  for (let y = 2; y < height - 2; y++) {
    const row = Math.floor(y / BLOCK) * columns
    for (let x = 2, index = y * width + 2; x < width - 2; x++, index++) {
      const intensity = data[index]!
      if (Math.abs(data[index - 2]! - intensity) < DOT_CONTRAST) continue
      const darkest = Math.min(data[index - 2]!, data[index + 2]!, data[index - 2 * width]!, data[index + 2 * width]!)
      const lightest = Math.max(data[index - 2]!, data[index + 2]!, data[index - 2 * width]!, data[index + 2 * width]!)
      if (darkest - intensity > DOT_CONTRAST || intensity - lightest > DOT_CONTRAST)
        dots[row + Math.floor(x / BLOCK)]!++
    }
  }
  return dots
}

function blurBlock({ data, width, height }: GreyImage, sharp: Uint8Array, left: number, top: number): void {
  for (let y = Math.max(2, top); y < Math.min(height - 2, top + BLOCK); y++) {
    for (let x = Math.max(2, left); x < Math.min(width - 2, left + BLOCK); x++) {
      let sum = 0
      for (let row = 0, index = (y - 2) * width + x - 2; row < 5; row++, index += width) {
        for (let column = 0; column < 5; column++) sum += BLUR[row]! * BLUR[column]! * sharp[index + column]!
      }
      data[y * width + x] = sum >> 8
    }
  }
}
