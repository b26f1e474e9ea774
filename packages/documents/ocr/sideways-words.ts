import { maxBy, partition } from 'es-toolkit/array'
import type { Frame } from '../extracted-page.ts'
import { getArea, getIntersectionArea, QUARTER_TURN, unionFrames } from '../geometry.ts'
import { getBounds, type PositionedWord } from '../positioned-word.ts'
import { type OrientedPage, sampleConfidence, UPRIGHT_CONFIDENCE } from './correct-orientation.ts'
import { deskewPage } from './deskew-page.ts'
import { estimateOrientations } from './estimate-orientations.ts'
import { fillFrame, type GreyImage, WHITE } from './grey-image.ts'
import { readWords } from './read-words.ts'
import type { LineReader } from './tesseract.ts'

/** Fewer words, such as a stamp in the margin, don't justify a second pass. */
const MIN_WORDS = 6
const MIN_CONFIDENCE = 0.75
/** A sideways letter or two may be recognised as upright ones with high confidence. */
const MIN_CHARACTERS = 3
/** In font sizes. */
const REGION_MARGIN = 1
/** Of the smaller of two words. */
const MIN_OVERLAP = 0.3

/**
 * Reads the text that is perpendicular to `page`, such as a sideways table, and adds it to `words`.
 * Positions are in the pixels of `scan`, from which the reliable `words` are erased.
 */
export function addSidewaysWords(
  words: PositionedWord[],
  scan: GreyImage,
  page: OrientedPage,
  reader: LineReader,
): PositionedWord[] {
  const frames = words.filter(isReliable).map(getBounds)
  const unread = page.scanBlobs.filter((blob) => frames.every((frame) => getIntersectionArea(frame, blob) === 0))
  const estimate = maxBy(estimateOrientations(unread), (candidate) => candidate.words.length)
  if (!estimate || estimate.words.length < MIN_WORDS || Math.abs(Math.cos(estimate.angle - page.angle)) > 0.5)
    return words

  for (const frame of frames) fillFrame(scan, frame, WHITE)
  for (const turn of [-QUARTER_TURN, QUARTER_TURN]) {
    const sideways = deskewPage(scan, page.threshold, page.angle + turn, estimate.letterHeight)
    if (sampleConfidence(sideways, reader) < UPRIGHT_CONFIDENCE) continue
    const sidewaysWords = readWords(sideways, reader)
    const reliable = sidewaysWords.filter(isReliable)
    if (reliable.length < MIN_WORDS) continue
    const region = reliable.map(getPaddedBounds).reduce(unionFrames)
    return mergeWords(words, sidewaysWords, region)
  }
  return words
}

/** Within `region`, both passes have read each short word, one of them in the wrong direction and so with less confidence. */
function mergeWords(words: PositionedWord[], sidewaysWords: PositionedWord[], region: Frame): PositionedWord[] {
  const isInRegion = (word: PositionedWord): boolean => getIntersectionArea(region, getBounds(word)) > 0
  const [uncertain, kept] = partition(words, (word) => !isReliable(word) && isInRegion(word))
  const added = sidewaysWords.filter(isInRegion)
  return [...kept, ...dropMisreadings(uncertain, added), ...dropMisreadings(added, uncertain)]
}

function dropMisreadings(words: readonly PositionedWord[], others: readonly PositionedWord[]): PositionedWord[] {
  const readings = others.map((other) => ({ frame: getBounds(other), confidence: other.confidence! }))
  return words.filter((word) => {
    const bounds = getBounds(word)
    const isBetter = ({ frame, confidence }: (typeof readings)[number]): boolean =>
      confidence > word.confidence! &&
      getIntersectionArea(frame, bounds) > MIN_OVERLAP * Math.min(getArea(frame), getArea(bounds))
    return isReliable(word) || !readings.some(isBetter)
  })
}

function isReliable({ text, confidence }: PositionedWord): boolean {
  return text.length >= MIN_CHARACTERS && confidence! >= MIN_CONFIDENCE
}

function getPaddedBounds(word: PositionedWord): Frame {
  const { left, top, right, bottom } = getBounds(word)
  const margin = REGION_MARGIN * word.size
  return { left: left - margin, top: top - margin, right: right + margin, bottom: bottom + margin }
}
