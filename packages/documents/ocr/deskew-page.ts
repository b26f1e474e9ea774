import { clamp } from 'es-toolkit/math'
import type { Frame } from '../extracted-page.ts'
import {
  composeTransforms,
  createRotation,
  getArea,
  getHeight,
  getIntersectionArea,
  getWidth,
  type Transform,
  toFrame,
  transformFrame,
} from '../geometry.ts'
import { type Blob, findBlobs } from './blobs.ts'
import { type GreyImage, resample } from './grey-image.ts'
import { findLines, type Line } from './lines.ts'
import { eraseRules } from './rules.ts'

/** A scan rotated by `angle` so that its text is horizontal, and segmented into lines. `toScan` is the inverse transform. */
export type DeskewedPage = { image: GreyImage; angle: number; toScan: Transform; lines: Line[]; rules: Frame[] }

/** In pixels. Smaller letters are enlarged, so that rules can be distinguished from the letters that touch them. */
const LETTER_HEIGHT = { min: 18, max: 40 }
const MAX_PIXELS = 30_000_000

export function deskewPage(scan: GreyImage, threshold: number, angle: number, scanLetterHeight: number): DeskewedPage {
  const pageFrame = transformFrame(createRotation(-angle), toFrame(scan))
  const targetScale = clamp(scanLetterHeight, LETTER_HEIGHT.min, LETTER_HEIGHT.max) / scanLetterHeight
  const scale = Math.min(Math.max(targetScale, 0.5), Math.sqrt(MAX_PIXELS / getArea(pageFrame)))
  const toScan = composeTransforms([1 / scale, 0, 0, 1 / scale, pageFrame.left, pageFrame.top], createRotation(angle))
  const size = { width: Math.round(getWidth(pageFrame) * scale), height: Math.round(getHeight(pageFrame) * scale) }
  const image = resample(scan, size, toScan)
  const letterHeight = scanLetterHeight * scale

  const light = findLines(findLightLetters(image, threshold), letterHeight).filter(
    (line) => line.letters.length >= 3 && isOnDarkBackground(image, threshold, line),
  )
  for (const line of light) line.light = true
  const rules = eraseRules(image, threshold, letterHeight, light)
  const dark = findLines(findBlobs(image, threshold), letterHeight).filter(
    (line) => !light.some((other) => getIntersectionArea(line, other) > 0.5 * Math.min(getArea(line), getArea(other))),
  )
  return { image, angle, toScan, rules, lines: dark.concat(light).sort((a, b) => a.top - b.top) }
}

/** Background blobs enclosed by ink, except the solid ones, which are the holes in dark letters. */
export function findLightLetters(image: GreyImage, threshold: number): Blob[] {
  return findBlobs(image, threshold, true).filter(
    (blob) =>
      getHeight(blob) >= 6 &&
      blob.left > 0 &&
      (blob.pixels < 0.65 * getArea(blob) || getHeight(blob) > 3 * getWidth(blob)),
  )
}

function isOnDarkBackground(
  { data, width }: GreyImage,
  threshold: number,
  { left, top, right, bottom }: Frame,
): boolean {
  const margin = Math.max(2, Math.round((bottom - top) / 8))
  return [top - 1 - margin, bottom + margin].every((y) => {
    const row = data.subarray(y * width + left, y * width + right)
    return row.filter((intensity) => intensity < threshold).length > 0.9 * (right - left)
  })
}
