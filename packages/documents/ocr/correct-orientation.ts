import { maxBy } from 'es-toolkit/array'
import { sumBy } from 'es-toolkit/math'
import type { Frame } from '../extracted-page.ts'
import { getArea, type Transform } from '../geometry.ts'
import { type Blob, findBlobs } from './blobs.ts'
import { descreen } from './descreen.ts'
import { type DeskewedPage, deskewPage, findLightLetters } from './deskew-page.ts'
import { estimateOrientations, type OrientationEstimate } from './estimate-orientations.ts'
import {
  computeThreshold,
  enhanceContrast,
  fillFrame,
  type GreyImage,
  normaliseBackground,
  WHITE,
} from './grey-image.ts'
import { selectBestLines } from './lines.ts'
import { getMeanConfidence, readLine } from './read-line.ts'
import type { LineReader, LoadReader } from './tesseract.ts'

export type Scan = GreyImage & {
  /** From pixels to the page's units, with one scale for both axes. */
  toPage: Transform
  /** The frames of words that are already extracted, which OCR skips. */
  knownWordFrames: Frame[]
  /** `paper` skips a photograph. `print` also skips a chart, a diagram or a logo. */
  onlyIf?: 'paper' | 'print'
}

/** A page in its text's orientation, with the binarisation threshold and the blobs of its scan. */
export type OrientedPage = DeskewedPage & { threshold: number; scanBlobs: Blob[] }

/** One orientation, and the OCR confidence of a sample of its lines. */
type Trial = { page: OrientedPage; score: number }

const SAMPLE = { lines: 4, ems: 14 }
/** Text in the wrong orientation rarely reaches this confidence. */
export const UPRIGHT_CONFIDENCE = 0.7
/** Another orientation must score this much higher to be selected, so that handwriting is not rotated. */
const UNROTATED_BONUS = 0.15
/** Without a paper background, an image that scores below this in every orientation is a photograph. */
const MIN_TEXT_CONFIDENCE = 0.35

/** Runs OCR on a sample in each orientation, most probable first, until one is confident. Undefined if there is no text. */
export async function correctOrientation(scan: Scan, loadReader: LoadReader): Promise<OrientedPage | undefined> {
  const onPaper = isPaper(scan)
  if (scan.onlyIf && !onPaper) return undefined
  descreen(scan)
  normaliseBackground(scan)
  for (const frame of scan.knownWordFrames) fillFrame(scan, frame, WHITE)
  enhanceContrast(scan)
  const threshold = computeThreshold(scan)
  const blobs = findBlobs(scan, threshold)
  const estimates = estimateOrientations(blobs.concat(findLightLetters(scan, threshold)))
  if (estimates.length === 0 || (scan.onlyIf === 'print' && !isPrint(estimates[0]!, blobs, scan))) return undefined

  const trials: Trial[] = []
  for (const { angle, letterHeight, words } of estimates) {
    if (trials.length > 0 && words.length < 0.5 * estimates[0]!.words.length) break
    for (const rotation of [angle, angle + Math.PI]) {
      const page = { ...deskewPage(scan, threshold, rotation, letterHeight), threshold, scanBlobs: blobs }
      if (page.lines.length === 0) break
      const score = sampleConfidence(page, await loadReader())
      if (score >= UPRIGHT_CONFIDENCE) return page
      trials.push({ page, score })
    }
  }
  if (!onPaper && trials.every(({ score }) => score < MIN_TEXT_CONFIDENCE)) return undefined
  return maxBy(trials, ({ page, score }) => score + (Math.abs(page.angle) < Math.PI / 4 ? UNROTATED_BONUS : 0))?.page
}

function isPaper({ data }: GreyImage): boolean {
  let light = 0
  for (let index = 0; index < data.length; index += 7) if (data[index]! > 150) light++
  return light > (0.7 * data.length) / 7
}

/** Print has many words, which account for a large fraction of its ink and area. */
function isPrint({ words }: OrientationEstimate, blobs: readonly Blob[], { width, height }: GreyImage): boolean {
  const countPixels = (subset: readonly Blob[]): number => sumBy(subset, (blob) => blob.pixels)
  const isMostlyLetters = countPixels(words.flatMap((word) => word.letters)) > 0.45 * countPixels(blobs)
  return words.length >= 8 && isMostlyLetters && sumBy(words, getArea) > 0.07 * width * height
}

export function sampleConfidence(page: DeskewedPage, reader: LineReader): number {
  const words = selectBestLines(page.lines, SAMPLE.lines).flatMap((line) => {
    const sample = readLine(page, line, reader, SAMPLE.ems)
    // The last word may be truncated.
    return sample.length > 2 ? sample.slice(0, -1) : sample
  })
  return getMeanConfidence(words)
}
