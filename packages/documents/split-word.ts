import { FIGURE_END_PATTERN, SUPERSCRIPT_PATTERN } from '../core/text/footnote-marks.ts'
import type { PositionedWord } from './positioned-word.ts'

/** A dot leader, a fill-in blank, or the position after a label's colon. Times, ratios and URLs stay whole. */
const SPLIT_PATTERN = /(_{3,}|[.·]{4,}|…{2,})|(?<=^(?!mailto:|urn:)\p{L}[\p{L}./#]*[\p{L}.#]:)(?=[\p{L}\p{N}$€£(])/u

const BEFORE_FOOTNOTE_MARK = new RegExp(`(?<=${FIGURE_END_PATTERN})(?=${SUPERSCRIPT_PATTERN}$)`)

/** Dots and colons are about half as wide as other characters. */
function estimateWidth(text: string): number {
  return text.length - 0.5 * (text.match(/[.,:·]/g)?.length ?? 0)
}

/** Splits a value from an adjoining label, as in "Date:03/01/20" or "Total.......12", and from its footnote mark. */
export function splitWord(word: PositionedWord): PositionedWord[] {
  if (!/[:_.·…].|[\d%)][^ -~]/.test(word.text) || word.text.length > 1000) return [word]
  const parts = word.text
    .split(SPLIT_PATTERN)
    .filter(Boolean)
    .flatMap((part) => part.split(BEFORE_FOOTNOTE_MARK))
  const unit = word.length / estimateWidth(word.text)
  let start = 0
  return parts.map((text) => {
    const [x, y] = [word.x + start * Math.cos(word.angle), word.y + start * Math.sin(word.angle)]
    const length = unit * estimateWidth(text)
    start += length
    return { ...word, text, x, y, length }
  })
}
