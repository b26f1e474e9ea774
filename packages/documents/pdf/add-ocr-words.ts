import type { Frame } from '../extracted-page.ts'
import type { PageContent, Raster } from '../format.ts'
import { getArea, getIntersectionArea, type Transform, transformFrame } from '../geometry.ts'
import type { Scan } from '../ocr/correct-orientation.ts'
import { getBounds, type PositionedWord } from '../positioned-word.ts'
import type { OcrPlan } from './plan-ocr.ts'

/** An image that covers this fraction of a page may be a sparse scan under a stamp. */
const FULL_PAGE_FRACTION = 0.8

/** Prepares a raster for OCR, masking the words that are already extracted. */
export function prepareScan(raster: Raster, page: PageContent, { reason, region }: OcrPlan): Scan {
  const scale = raster.width / (region.width * page.width)
  const [left, top] = [region.left * page.width, region.top * page.height]
  const toPixels: Transform = [scale, 0, 0, scale, -left * scale, -top * scale]
  const knownWords = reason === 'garbled' || page.origin === 'layer' ? [] : page.words.filter(isAxisAligned)
  return {
    ...raster,
    toPage: [1 / scale, 0, 0, 1 / scale, left, top],
    knownWordFrames: knownWords.map((word) => transformFrame(toPixels, getBounds(word))),
    onlyIf: reason === 'picture' ? (region.width * region.height > FULL_PAGE_FRACTION ? 'paper' : 'print') : undefined,
  }
}

/** The bounds of a slanted watermark cover much that isn't part of it. */
function isAxisAligned(word: PositionedWord): boolean {
  return Math.abs(Math.sin(2 * word.angle)) < 0.2
}

export function dropCoveredWords(words: PositionedWord[], covers: readonly Frame[]): PositionedWord[] {
  return words.filter((word) => {
    const bounds = getBounds(word)
    return covers.every((cover) => getIntersectionArea(cover, bounds) < getArea(bounds) / 2)
  })
}

/** The file's own words are exact, so they stay unless OCR reads different words at the same positions. */
export function addOcrWords(page: PageContent, ocrWords: PositionedWord[]): PageContent {
  const embeddedWords = page.words.filter(isAxisAligned).map((word) => ({ text: word.text, bounds: getBounds(word) }))
  const added: PositionedWord[] = []
  let [matchCount, mismatchCount] = [0, 0]
  for (const word of ocrWords) {
    const bounds = getBounds(word)
    const overlapping = embeddedWords.filter(
      (other) => getIntersectionArea(bounds, other.bounds) > 0.3 * Math.min(getArea(bounds), getArea(other.bounds)),
    )
    if (overlapping.length === 0) added.push(word)
    else if (word.confidence! < 0.8 || word.text.length < 3) continue
    else if (
      overlapping
        .map((other) => other.text)
        .join('')
        .includes(word.text)
    )
      matchCount++
    else mismatchCount++
  }
  if (mismatchCount >= 3 && mismatchCount > 1.5 * matchCount) return { ...page, origin: 'ocr', words: ocrWords }
  if (added.length === 0) return page
  return { ...page, origin: page.words.length > 0 ? 'mixed' : 'ocr', words: page.words.concat(added) }
}
