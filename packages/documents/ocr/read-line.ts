import { median, sumBy } from 'es-toolkit/math'
import { getHeight, getIntersectionArea, getWidth } from '../geometry.ts'
import type { PositionedWord } from '../positioned-word.ts'
import type { DeskewedPage } from './deskew-page.ts'
import { fillFrame, type GreyImage, resample, WHITE } from './grey-image.ts'
import type { Line } from './lines.ts'
import { restoreComma } from './restore-comma.ts'
import type { LineReader } from './tesseract.ts'

// In ems.
const CAPITAL_HEIGHT = 0.7
const X_HEIGHT = 0.5
const ABOVE_BASELINE = 0.98
const BELOW_BASELINE = 0.32
const MIN_SPACE = 0.25
const SIDE_MARGIN = 0.1
/** The height that the recogniser works at, in pixels. */
const STRIP_HEIGHT = 36

/** The baseline is at `y` under the line's left end. `ascent` is the height of its taller letters. */
type Metrics = { y: number; slope: number; ascent: number }

/** Reads a line, or its first `ems`. Positions are on the deskewed page. */
export function readLine(page: DeskewedPage, line: Line, reader: LineReader, ems = 400): PositionedWord[] {
  const { y, slope, ascent } = measureLine(line)
  const em = ascent / CAPITAL_HEIGHT
  const scale = ((ABOVE_BASELINE + BELOW_BASELINE) * em) / STRIP_HEIGHT
  const margin = SIDE_MARGIN * em
  const size = { width: Math.ceil((Math.min(getWidth(line), ems * em) + 2 * margin) / scale), height: STRIP_HEIGHT }
  const { image, left, top } = isolateLine(page, line)
  const strip = resample(image, size, [
    scale,
    slope * scale,
    0,
    scale,
    line.left - margin - left,
    y - ABOVE_BASELINE * em - top,
  ])
  const words = reader.read(strip)
  const hasTallLetters = words.some((word) => /[^acegmnopqrsuvwxyz\p{P}]/u.test(word.text))
  // Tesseract's left edges are accurate, but it sometimes extends a word to the end of the line.
  const starts = words.map((word) => Math.max(0, word.left * scale - margin))
  return words.map(({ text, confidence, right }, index) => {
    const from = starts[index]!
    const next = starts[index + 1]
    const to = Math.min(right * scale - margin, next === undefined ? getWidth(line) : next - MIN_SPACE * em)
    const size = hasTallLetters ? em : ascent / X_HEIGHT
    return {
      text: restoreComma(text, strip, {
        left: words[index]!.left,
        right: words[index + 1]?.left ?? right,
        em: em / scale,
      }),
      confidence,
      x: line.left + from,
      y: y + slope * from,
      angle: 0,
      length: Math.max(1, to - from),
      size,
    }
  })
}

export function getMeanConfidence(words: readonly PositionedWord[]): number {
  return sumBy(words, (word) => word.confidence! * word.text.length) / (sumBy(words, (word) => word.text.length) || 1)
}

function measureLine({ letters, left }: Line): Metrics {
  const medianHeight = median(letters.map(getHeight))
  const basePoints = letters
    .filter((letter) => getHeight(letter) > 0.7 * medianHeight)
    .map((letter) => ({ x: (letter.left + letter.right) / 2 - left, y: letter.bottom, top: letter.top }))
    .sort((a, b) => a.x - b.x)
  // A line of a curved or photographed page keeps a slope of its own.
  const half = Math.floor(basePoints.length / 2)
  const slopes = basePoints
    .slice(0, half)
    .map((point, index) => (basePoints[index + half]!.y - point.y) / (basePoints[index + half]!.x - point.x || 1))
  const slope = half >= 5 ? median(slopes) : 0
  const y = computeQuantile(
    basePoints.map((point) => point.y - slope * point.x),
    0.4,
  )
  const ascent = computeQuantile(
    basePoints.map((point) => y + slope * point.x - point.top),
    0.85,
  )
  return { y, slope, ascent: Math.max(ascent, 0.7 * medianHeight) }
}

function computeQuantile(values: number[], fraction: number): number {
  return values.sort((a, b) => a - b)[Math.round(fraction * (values.length - 1))]!
}

/** A copy of the line as dark text on white, without the letters of its neighbours. */
function isolateLine(page: DeskewedPage, line: Line): { image: GreyImage; left: number; top: number } {
  const padding = Math.ceil(getHeight(line) / 4)
  const [left, top] = [line.left - 4, line.top - padding - 2]
  const [width, height] = [getWidth(line) + 8, getHeight(line) + padding + 6]
  const image = resample(page.image, { width, height }, [1, 0, 0, 1, left, top])
  if (line.light) {
    const background = median([...image.data.subarray(padding * width, (padding + 1) * width)])
    image.data = image.data.map((intensity) =>
      Math.max(0, WHITE - (Math.max(0, intensity - background) * WHITE) / (WHITE - background)),
    )
  }
  const area = { left, top, right: left + width, bottom: top + height }
  for (const other of page.lines) {
    if (other === line || getIntersectionArea(other, area) === 0) continue
    for (const letter of other.letters) {
      if (getIntersectionArea(letter, area) === 0 || line.letters.some((own) => getIntersectionArea(own, letter) > 0))
        continue
      fillFrame(
        image,
        {
          left: letter.left - 1 - left,
          top: letter.top - 1 - top,
          right: letter.right + 1 - left,
          bottom: letter.bottom + 1 - top,
        },
        WHITE,
      )
    }
  }
  return { image, left, top }
}
