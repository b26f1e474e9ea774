import { maxBy } from 'es-toolkit/array'
import { median, range, sumBy } from 'es-toolkit/math'
import { DEGREE, getHeight, getWidth, QUARTER_TURN } from '../geometry.ts'
import type { Blob } from './blobs.ts'
import { chainLetters, type Line } from './lines.ts'

/** Text measurements, assuming a baseline at `angle` or 180 degrees from it. */
export type OrientationEstimate = {
  angle: number
  /** The median height of a letter, in pixels. */
  letterHeight: number
  /** Runs of letters that are close enough to be words. */
  words: Line[]
}

const MAX_SKEW_DEGREES = 25

/** Measures the text as horizontal and as vertical. The more probable estimate comes first. */
export function estimateOrientations(blobs: readonly Blob[]): OrientationEstimate[] {
  const letters = blobs.filter((blob) => Math.max(getWidth(blob), getHeight(blob)) >= 5 && blob.pixels >= 8)
  const rotated = letters.map(({ left, top, right, bottom, pixels }) => ({
    left: top,
    top: -right,
    right: bottom,
    bottom: -left,
    pixels,
  }))
  const [horizontal, vertical] = [estimateOrientation(letters, 0), estimateOrientation(rotated, QUARTER_TURN)]
  const getTotalWidth = ({ words }: OrientationEstimate): number => sumBy(words, getWidth)
  return (
    getTotalWidth(vertical) > 1.3 * getTotalWidth(horizontal) ? [vertical, horizontal] : [horizontal, vertical]
  ).filter(({ letterHeight }) => letterHeight > 0)
}

function estimateOrientation(blobs: readonly Blob[], angle: number): OrientationEstimate {
  const shaped = blobs.filter(
    (blob) => getHeight(blob) >= 5 && getWidth(blob) < 12 * getHeight(blob) && getHeight(blob) < 15 * getWidth(blob),
  )
  const chains = chainLetters(shaped, 0.5)
  const words = chains.filter(
    (line) => line.letters.length >= 3 && getWidth(line) > 2 * (line.band.bottom - line.band.top),
  )
  const letters =
    words.length > 0 ? words.flatMap((word) => word.letters) : shaped.filter((blob) => getHeight(blob) >= 8)
  const letterHeight = letters.length > 0 ? computeMedianHeight(letters) : 0
  return { angle: angle + (letters.length >= 10 ? findSkew(letters, letterHeight) : 0), letterHeight, words }
}

/** Weighted by width, so that the noise of an image doesn't outweigh the letters. */
function computeMedianHeight(letters: readonly Blob[]): number {
  const maxWidth = 3 * median(letters.map(getWidth))
  const getWeight = (blob: Blob): number => Math.min(getWidth(blob), maxWidth)
  let remaining = sumBy(letters, getWeight) / 2
  const middle = letters
    .toSorted((a, b) => getHeight(a) - getHeight(b))
    .find((blob) => {
      remaining -= getWeight(blob)
      return remaining <= 0
    })
  return getHeight(middle!)
}

/** The slope at which the tops and bottoms of letters line up best. */
function findSkew(letters: readonly Blob[], letterHeight: number): number {
  const extent = letters.reduce((max, blob) => Math.max(max, blob.right + Math.abs(blob.top) + getHeight(blob)), 0)
  const computeSharpness = (degrees: number, bin: number): number => {
    const [sin, cos] = [Math.sin(degrees * DEGREE) / bin, Math.cos(degrees * DEGREE) / bin]
    const counts = new Float32Array(Math.ceil((2 * extent) / bin) + 2)
    for (const { left, top, right, bottom } of letters) {
      for (const y of [top, bottom]) {
        const position = y * cos - ((left + right) / 2) * sin + extent / bin
        counts[Math.floor(position)]! += 1 - (position % 1)
        counts[Math.floor(position) + 1]! += position % 1
      }
    }
    return counts.reduce((sum, count) => sum + count ** 2, 0)
  }
  const coarse =
    maxBy(range(-2 * MAX_SKEW_DEGREES, 2 * MAX_SKEW_DEGREES + 1), (step) =>
      computeSharpness(step / 2, letterHeight / 2),
    )! / 2
  const fine = coarse + maxBy(range(-10, 11), (step) => computeSharpness(coarse + step / 20, letterHeight / 6))! / 20
  return computeSharpness(fine, letterHeight / 6) > 1.05 * computeSharpness(0, letterHeight / 6) ? fine * DEGREE : 0
}
