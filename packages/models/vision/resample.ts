// The models were trained on Pillow's and PyTorch's resampling. libvips enlarges with other kernels, and shifts the grid.

import type { Raster } from './raster.ts'

const sinc = (x: number): number => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x))

/** `getWeight` is defined for distances up to `radius`. */
const FILTERS = {
  bilinear: { radius: 1, getWeight: (x: number) => 1 - x },
  bicubic: {
    radius: 2,
    getWeight: (x: number) => (x < 1 ? (1.5 * x - 2.5) * x * x + 1 : -0.5 * (((x - 5) * x + 8) * x - 4)),
  },
  lanczos: { radius: 3, getWeight: (x: number) => sinc(x) * sinc(x / 3) },
}
export type Filter = keyof typeof FILTERS

/** Antialiased, horizontally and then vertically. Integer pixels are rounded after each pass, and floats are not. */
export function resampleImage(image: Raster, width: number, height: number, filter: Filter): Raster {
  const horizontal = resampleAxis(
    image.pixels,
    { from: image.width, to: width, lines: image.height, axis: 'x' },
    filter,
  )
  const pixels = resampleAxis(horizontal, { from: image.height, to: height, lines: width, axis: 'y' }, filter)
  return { width, height, pixels }
}

type Pass = { from: number; to: number; lines: number; axis: 'x' | 'y' }

function resampleAxis(source: Raster['pixels'], { from, to, lines, axis }: Pass, filter: Filter): Raster['pixels'] {
  if (from === to) return source
  const target = new (source instanceof Float32Array ? Float32Array : Uint8ClampedArray)(to * lines * 3)
  const step = axis === 'x' ? 3 : lines * 3
  const [sourceLine, targetLine] = axis === 'x' ? [from * 3, to * 3] : [3, 3]
  for (let targetIndex = 0; targetIndex < to; targetIndex++) {
    const { first, weights } = computeTaps(targetIndex, from, to, filter)
    for (let line = 0; line < lines; line++) {
      let red = 0
      let green = 0
      let blue = 0
      for (let tap = 0, index = line * sourceLine + first * step; tap < weights.length; tap++, index += step) {
        red += source[index]! * weights[tap]!
        green += source[index + 1]! * weights[tap]!
        blue += source[index + 2]! * weights[tap]!
      }
      const index = line * targetLine + targetIndex * step
      target[index] = red
      target[index + 1] = green
      target[index + 2] = blue
    }
  }
  return target
}

function computeTaps(
  targetIndex: number,
  from: number,
  to: number,
  filter: Filter,
): { first: number; weights: Float64Array } {
  const { radius, getWeight } = FILTERS[filter]
  const filterScale = Math.max(from / to, 1)
  const centre = ((targetIndex + 0.5) * from) / to
  const first = Math.max(Math.round(centre - radius * filterScale), 0)
  const length = Math.min(Math.round(centre + radius * filterScale), from) - first
  const weights = Float64Array.from({ length }, (_, tap) =>
    getWeight(Math.abs(first + tap + 0.5 - centre) / filterScale),
  )
  const total = weights.reduce((sum, weight) => sum + weight)
  return { first, weights: weights.map((weight) => weight / total) }
}
