import type { Frame } from '../extracted-page.ts'
import { getArea, getHeight, getIntersectionArea, getWidth, unionFrames } from '../geometry.ts'
import type { Blob } from './blobs.ts'

/** Letters that follow each other with no wide gap. `band` is where the last few of them lie. */
export type Line = Frame & { letters: Blob[]; band: { top: number; bottom: number }; light?: boolean }

/** In a line's own heights. */
const MAX_GAP = 1.7

/** Chains blobs into lines from left to right. */
export function chainLetters(letters: readonly Blob[], maxGap: number): Line[] {
  const lines: Line[] = []
  let open: Line[] = []
  for (const letter of letters.toSorted((a, b) => a.left - b.left)) {
    let best: Line | undefined
    let bestFit = 0
    let someEnded = false
    for (const line of open) {
      const band = line.band.bottom - line.band.top
      const gap = letter.left - line.right
      someEnded ||= gap > 2.5 * maxGap * band
      const overlap = Math.min(line.band.bottom, letter.bottom) - Math.max(line.band.top, letter.top)
      if (overlap <= 0) continue
      const [low, high] = [Math.min(band, getHeight(letter)), Math.max(band, getHeight(letter))]
      if (overlap < 0.55 * low || high > 2.3 * low || gap > maxGap * high) continue
      const fit = overlap / high + 0.02 * Math.min(line.letters.length, 10) - (0.1 * Math.max(0, gap)) / high
      if (!best || fit > bestFit) [best, bestFit] = [line, fit]
    }
    if (someEnded)
      open = open.filter((line) => letter.left - line.right <= 2.5 * maxGap * (line.band.bottom - line.band.top))
    if (best) extendLine(best, letter)
    else {
      const { left, top, right, bottom } = letter
      lines.push({ left, top, right, bottom, letters: [letter], band: { top, bottom } })
      open.push(lines.at(-1)!)
    }
  }
  return lines
}

function extendLine(line: Line, letter: Blob): void {
  Object.assign(line, unionFrames(line, letter))
  const weight = 1 / Math.min(line.letters.push(letter), 4)
  line.band.top += weight * (letter.top - line.band.top)
  line.band.bottom += weight * (letter.bottom - line.band.bottom)
}

function isLetterShaped(blob: Blob, letterHeight: number): boolean {
  const [width, height] = [getWidth(blob), getHeight(blob)]
  const isRule = height > 2 * letterHeight && height > 12 * width
  const isOutline = height > 2 * letterHeight && blob.pixels < 0.1 * width * height
  const isBar = width > 1.5 * height && blob.pixels > 0.85 * width * height
  return (
    !isBar &&
    height >= 0.45 * letterHeight &&
    height < 12 * letterHeight &&
    width < 20 * height &&
    !isRule &&
    !isOutline
  )
}

/** An isolated fragment of a rule, or a speck. */
function isNoise(line: Line, letterHeight: number): boolean {
  return line.letters.length === 1 && (getHeight(line) < 0.6 * letterHeight || getWidth(line) < 0.18 * getHeight(line))
}

/** The lines of a deskewed page whose median letter is `letterHeight` pixels tall, each with its punctuation. */
export function findLines(blobs: readonly Blob[], letterHeight: number): Line[] {
  const lines = absorbFragments(
    chainLetters(
      blobs.filter((blob) => isLetterShaped(blob, letterHeight)),
      MAX_GAP,
    ),
  ).filter((line) => !isNoise(line, letterHeight))
  const marks = blobs.filter((blob) => getHeight(blob) < 0.45 * letterHeight && blob.pixels > 0.012 * letterHeight ** 2)
  for (const line of lines) {
    const height = line.band.bottom - line.band.top
    const searchArea = {
      left: line.left - 0.7 * height,
      right: line.right + 0.7 * height,
      top: line.top,
      bottom: line.bottom,
    }
    for (const mark of marks) {
      if (getWidth(mark) > 1.5 * height || getIntersectionArea(mark, searchArea) === 0) continue
      line.left = Math.min(line.left, mark.left)
      line.right = Math.max(line.right, mark.right)
    }
  }
  return lines
}

/** A comma, a quotation mark or half of a broken letter may start a line of its own inside another. */
function absorbFragments(lines: Line[]): Line[] {
  const kept: Line[] = []
  for (const line of lines.sort((a, b) => b.letters.length - a.letters.length || getArea(b) - getArea(a))) {
    const host = kept.find((other) => {
      const overlap = Math.min(other.bottom, line.bottom) - Math.max(other.top, line.top)
      const gap = Math.max(line.left - other.right, other.left - line.right)
      if (overlap <= 0 || gap > 0.6 * getHeight(other) || getHeight(line) > 1.4 * getHeight(other)) return false
      const isMark = line.letters.length <= 2 && getHeight(line) < 0.6 * getHeight(other)
      return overlap > (isMark ? 0.3 : 0.75) * getHeight(line) && (isMark || getHeight(line) > 0.45 * getHeight(other))
    })
    if (!host) kept.push(line)
    else {
      Object.assign(host, unionFrames(host, line))
      host.letters.push(...line.letters)
    }
  }
  return kept
}

/** The lines with the most letters of one height, in the page's order. */
export function selectBestLines(lines: readonly Line[], count: number): Line[] {
  const ranked = lines.map((line) => {
    const even = line.letters.filter((letter) => getHeight(letter) > 0.45 * getHeight(line)).length
    return { line, rank: Math.min(even, 20) * Math.sqrt(getHeight(line)) * (even / line.letters.length) }
  })
  const selected = new Set(
    ranked
      .sort((a, b) => b.rank - a.rank)
      .slice(0, count)
      .map(({ line }) => line),
  )
  return lines.filter((line) => selected.has(line))
}
