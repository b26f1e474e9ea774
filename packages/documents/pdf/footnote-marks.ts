import { FIGURE_END_PATTERN, FOOTNOTE_MARK_TEXT, toSuperscript } from '../../core/text/footnote-marks.ts'
import { createRotation, transformPoint } from '../geometry.ts'
import type { PositionedWord } from '../positioned-word.ts'

const FIGURE_END = new RegExp(`${FIGURE_END_PATTERN}$`)
// In ems of the figure.
const SIZE = { min: 0.4, max: 0.85 }
const RISE = { min: 0.15, max: 0.65 }
const GAP = { min: -0.2, max: 0.4 }
/** In points. */
const BAND_HEIGHT = 24

/** Rewrites a small raised word that follows a figure in superscript characters, so that it isn't parsed as a number. */
export function rewriteFootnoteMarks(words: PositionedWord[]): PositionedWord[] {
  const maxSize = SIZE.max * words.reduce((max, { size }) => Math.max(max, size), 0)
  const marks = new Set(words.filter(({ text, size }) => size < maxSize && FOOTNOTE_MARK_TEXT.test(text)))
  if (marks.size === 0) return words
  const getBand = ({ angle, x, y }: PositionedWord): number =>
    Math.floor((y * Math.cos(angle) - x * Math.sin(angle)) / BAND_HEIGHT)
  const bands = Map.groupBy(words, getBand)
  return words.map((word) => {
    if (!marks.has(word)) return word
    const band = getBand(word)
    const isMark = [band, band + 1].some((index) =>
      bands.get(index)?.some((other) => isRaisedAfter(word, other) && FIGURE_END.test(other.text)),
    )
    return isMark ? { ...word, text: toSuperscript(word.text) } : word
  })
}

function isRaisedAfter(word: PositionedWord, figure: PositionedWord): boolean {
  const isWithin = (value: number, { min, max }: typeof SIZE): boolean =>
    value > min * figure.size && value < max * figure.size
  if (word.angle !== figure.angle || !isWithin(word.size, SIZE)) return false
  const { x, y } = transformPoint(createRotation(-figure.angle), word.x - figure.x, word.y - figure.y)
  return isWithin(-y, RISE) && isWithin(x - figure.length, GAP)
}
