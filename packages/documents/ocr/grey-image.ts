import { clamp } from 'es-toolkit/math'
import type { Frame } from '../extracted-page.ts'
import type { Size, Transform } from '../geometry.ts'

/** One byte a pixel, from black at 0. */
export type GreyImage = Size & { data: Uint8Array }

export const WHITE = 255
const BLOCKS_ALONG_PAGE = 60
/** A block darker than this fraction of the brightest background is ink or an image, not a shadow. */
const MIN_BACKGROUND_RATIO = 0.35
const MAX_CONTRAST_GAIN = 2

export function fillFrame({ data, width, height }: GreyImage, frame: Frame, intensity: number): void {
  const [left, right] = [clamp(Math.floor(frame.left), 0, width), clamp(Math.ceil(frame.right), 0, width)]
  for (let y = Math.max(0, Math.floor(frame.top)); y < Math.min(height, frame.bottom); y++) {
    data.fill(intensity, y * width + left, y * width + right)
  }
}

/** Normalises the background to white, correcting tint and uneven illumination. */
export function normaliseBackground({ data, width, height }: GreyImage): void {
  const block = getBlockSize({ width, height })
  const [columns, rows] = [Math.ceil(width / block), Math.ceil(height / block)]
  const levels = new Float32Array(columns * rows)
  const counts = new Uint32Array(256)
  for (let cell = 0; cell < levels.length; cell++) {
    const [left, top] = [(cell % columns) * block, Math.floor(cell / columns) * block]
    let total = 0
    counts.fill(0)
    for (let y = top; y < Math.min(height, top + block); y += 2) {
      for (let x = left; x < Math.min(width, left + block); x += 2, total++) counts[data[y * width + x]!]!++
    }
    let level = WHITE
    for (let lighter = counts[level]!; lighter < 0.05 * total; lighter += counts[level]!) level--
    levels[cell] = level
  }
  const brightest = levels.reduce((a, b) => Math.max(a, b), 1)
  const gains = levels.map((level) => WHITE / Math.max(level, MIN_BACKGROUND_RATIO * brightest))
  const row = new Float32Array(columns + 1)
  for (let y = 0; y < height; y++) {
    const gridY = clamp(y / block - 0.5, 0, rows - 1)
    const [above, below] = [Math.floor(gridY) * columns, Math.ceil(gridY) * columns]
    for (let column = 0; column < columns; column++) {
      row[column] = gains[above + column]! + (gains[below + column]! - gains[above + column]!) * (gridY % 1)
    }
    row[columns] = row[columns - 1]!
    for (let x = 0, index = y * width; x < width; x++, index++) {
      if (data[index] === WHITE) continue
      const gridX = Math.max(0, x / block - 0.5)
      const column = gridX | 0
      data[index] = Math.min(
        WHITE,
        data[index]! * (row[column]! + (row[column + 1]! - row[column]!) * (gridX - column)),
      )
    }
  }
}

/** Darkens ink that has nothing darker near it, so that grey print passes the threshold that black print sets. */
export function enhanceContrast({ data, width, height }: GreyImage): void {
  const block = getBlockSize({ width, height })
  const columns = Math.ceil(width / block)
  const depths = new Uint8Array(columns * Math.ceil(height / block))
  const getCellIndex = (x: number, y: number): number => ((y / block) | 0) * columns + ((x / block) | 0)
  for (let y = 0, index = 0; y < height; y++) {
    for (let x = 0; x < width; x++, index++) {
      if (data[index] !== WHITE)
        depths[getCellIndex(x, y)] = Math.max(depths[getCellIndex(x, y)]!, WHITE - data[index]!)
    }
  }
  const gains = Float32Array.from(depths, (_, cell) => {
    const deepest = Math.max(...getNeighbours(cell, columns).map((other) => depths[other] ?? 0))
    return Math.min(MAX_CONTRAST_GAIN, WHITE / deepest)
  })
  for (let y = 0, index = 0; y < height; y++) {
    for (let x = 0; x < width; x++, index++) {
      if (data[index] !== WHITE) data[index] = Math.max(0, WHITE - (WHITE - data[index]!) * gains[getCellIndex(x, y)]!)
    }
  }
}

function getBlockSize({ width, height }: Size): number {
  return Math.max(16, Math.round(Math.max(width, height) / BLOCKS_ALONG_PAGE))
}

/** A cell of a grid and the eight around it. */
export function getNeighbours(cell: number, columns: number): number[] {
  return [cell - columns, cell, cell + columns].flatMap((middle) => [middle - 1, middle, middle + 1])
}

/** The intensity below which a pixel is ink: Otsu's threshold, clamped to exclude paper texture. */
export function computeThreshold({ data }: GreyImage): number {
  const counts = new Float64Array(256)
  for (let index = 0; index < data.length; index += 3) counts[data[index]!]!++
  const total = counts.reduce((sum, count) => sum + count)
  const totalIntensity = counts.reduce((sum, count, intensity) => sum + count * intensity, 0)
  let [dark, darkIntensity, best, threshold] = [0, 0, 0, 0]
  for (let intensity = 0; intensity < WHITE; intensity++) {
    dark += counts[intensity]!
    darkIntensity += counts[intensity]! * intensity
    const variance =
      dark * (total - dark) * (darkIntensity / dark - (totalIntensity - darkIntensity) / (total - dark)) ** 2
    if (variance > best) [best, threshold] = [variance, intensity + 1]
  }
  return clamp(threshold, 160, 215)
}

const STEPS = 32
/** Catmull-Rom weights of four neighbours, for each step between the middle two. */
const CUBIC = Float32Array.from({ length: 4 * STEPS }, (_, index) => {
  const distance = Math.abs((index % 4) - 1 - Math.floor(index / 4) / STEPS)
  return distance < 1
    ? (1.5 * distance - 2.5) * distance ** 2 + 1
    : ((2.5 - 0.5 * distance) * distance - 4) * distance + 2
})

/** Bicubic resampling to the given size. `toSource` maps each output pixel to source coordinates. */
export function resample(source: GreyImage, { width, height }: Size, toSource: Transform): GreyImage {
  const [a, b, c, d, e, f] = toSource
  const { data: from, width: stride } = source
  const data = new Uint8Array(width * height).fill(WHITE)
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const sourceX = a * (x + 0.5) + c * (y + 0.5) + e - 0.499
      const sourceY = b * (x + 0.5) + d * (y + 0.5) + f - 0.499
      if (sourceX < 1 || sourceY < 1 || sourceX >= stride - 2 || sourceY >= source.height - 2) continue
      const index = (sourceY | 0) * stride + (sourceX | 0)
      if ((from[index]! & from[index + 1]! & from[index + stride]! & from[index + stride + 1]!) >= 0xf8) continue
      const kernelX = 4 * (((sourceX * STEPS) | 0) % STEPS)
      const kernelY = 4 * (((sourceY * STEPS) | 0) % STEPS)
      let intensity = 0.5
      for (let row = 0, start = index - stride - 1; row < 4; row++, start += stride) {
        const left = CUBIC[kernelX]! * from[start]! + CUBIC[kernelX + 1]! * from[start + 1]!
        const right = CUBIC[kernelX + 2]! * from[start + 2]! + CUBIC[kernelX + 3]! * from[start + 3]!
        intensity += CUBIC[kernelY + row]! * (left + right)
      }
      data[y * width + x] = Math.max(0, Math.min(WHITE, intensity))
    }
  }
  return { data, width, height }
}
