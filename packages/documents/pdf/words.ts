import { median } from 'es-toolkit/math'
import { createRotation, DEGREE, getAngleDifference, transformPoint } from '../geometry.ts'
import type { PositionedWord } from '../positioned-word.ts'
import { attachAccents, decodeWord, RIGHT_TO_LEFT } from './decode-glyphs.ts'
import { rewriteFootnoteMarks } from './footnote-marks.ts'
import type { Glyph } from './glyph.ts'

// In ems.
const WORD_GAP = 0.16
const MAX_TRACKING = 0.8
const MAX_DIGIT_TRACKING = 0.3
const OVERPRINT = 0.15

export function groupWords(glyphs: readonly Glyph[]): PositionedWord[] {
  const runs = splitWhere(dropDoubledGlyphs(attachAccents(glyphs)), endsRun)
  return rewriteFootnoteMarks(dropOverprints(runs.flatMap((run) => joinSpelledOut(splitRun(run))).map(positionWord)))
}

function splitWhere<T>(items: readonly T[], splits: (before: T, after: T, index: number) => boolean): T[][] {
  const parts: T[][] = []
  items.forEach((item, index) => {
    if (index === 0 || splits(items[index - 1]!, item, index)) parts.push([item])
    else parts.at(-1)!.push(item)
  })
  return parts
}

function getGap(before: Glyph, after: Glyph): number {
  return Math.max(after.start - before.end, before.start - after.end) / Math.max(before.style.size, after.style.size)
}

/** A run is glyphs that follow each other closely on one baseline. */
function endsRun(before: Glyph, after: Glyph): boolean {
  const em = Math.max(before.style.size, after.style.size)
  const rise = (before.baseline - after.baseline) / em
  if (getAngleDifference(before.style.angle, after.style.angle) > DEGREE || Math.abs(rise) > 0.5) return true
  // A footnote marker is not part of the word or number that it touches.
  const [small, large] = rise > 0 ? [after, before] : [before, after]
  if (Math.abs(rise) > 0.2 && small.style.size < 0.85 * large.style.size) {
    if (/[\d*†‡(]/.test(small.text) || (small === after && /^\d[a-d]$/.test(before.text + after.text))) return true
  }
  if (after.start < before.start - 0.3 * em && !RIGHT_TO_LEFT.test(before.text + after.text)) return true
  return getGap(before, after) > (after.space === 'typed' ? 2 : 1) * MAX_TRACKING
}

function splitRun(run: Glyph[]): Glyph[][] {
  const trackings = new Array<number>(run.length)
  let start = 0
  for (const segment of splitWhere(run, (before, after) => before.style.font !== after.style.font)) {
    trackings.fill(getTracking(segment), start, start + segment.length)
    start += segment.length
  }
  return splitWhere(run, (before, after, index) => {
    const tracking = before.style.font === after.style.font ? trackings[index]! : 0
    if (after.space === 'typed' || (after.space === 'inferred' && tracking === 0)) return true
    // OCR programs place a layer's letters loosely, but type its spaces.
    return getGap(before, after) > (after.style.invisible ? 3 : 1) * WORD_GAP + tracking
  })
}

/** The space that is added after every letter of letter-spaced text, and 0 for ordinary text. */
function getTracking(glyphs: readonly Glyph[]): number {
  if (glyphs[0]!.style.invisible) return 0
  const gaps: number[] = []
  for (let index = 1; index < glyphs.length; index++) {
    if (glyphs[index]!.space !== 'typed') gaps.push(getGap(glyphs[index - 1]!, glyphs[index]!))
  }
  if (gaps.length < 2 || gaps.filter((gap) => gap > 0.06).length < 0.7 * gaps.length) return 0
  const tracking = median(gaps)
  const letters = glyphs.filter((glyph) => /\p{L}/u.test(glyph.text)).length
  return letters > glyphs.length / 2 || tracking < MAX_DIGIT_TRACKING ? tracking : 0
}

/** Joins "I N V O I C E", typed with a space after each letter and a wider gap between words. */
function joinSpelledOut(words: Glyph[][]): Glyph[][] {
  if (words.filter(({ length }) => length === 1).length < 4) return words
  const isLetter = (word: Glyph[]): boolean => word.length === 1 && /[\p{Lu}\p{Ll}]/u.test(word[0]!.text)
  return splitWhere(words, (before, after) => !isLetter(before) || !isLetter(after)).flatMap((group) => {
    const letters = group.flat()
    // With no vowel, or in alphabetical order, they are more likely column headers.
    const text = decodeWord(letters)
    if (group.length < 4 || !/[aeiouy\P{ASCII}]/iu.test(text) || /^abcd/i.test(text)) return group
    const medianGap = median(letters.slice(1).map((letter, index) => getGap(letters[index]!, letter)))
    return splitWhere(letters, (before, after) => getGap(before, after) > medianGap + WORD_GAP)
  })
}

function positionWord(glyphs: Glyph[]): PositionedWord {
  let largest = glyphs[0]!
  let { start, end } = largest
  for (const glyph of glyphs) {
    if (glyph.style.size > largest.style.size) largest = glyph
    start = Math.min(start, glyph.start)
    end = Math.max(end, glyph.end)
  }
  const { angle, size, bold } = largest.style
  const { x, y } = transformPoint(createRotation(angle), start, largest.baseline)
  const word: PositionedWord = { text: decodeWord(glyphs), x, y, angle, length: end - start, size }
  if (bold) word.bold = true
  return word
}

/** Each letter may be drawn twice, for a shadow. The two of an "ff" ligature come from one text object. */
function dropDoubledGlyphs(glyphs: readonly Glyph[]): Glyph[] {
  return glyphs.filter((glyph, index) => {
    const before = glyphs[index - 1]
    if (before?.text !== glyph.text || before.style === glyph.style) return true
    const nearest = Math.max(0.1 * glyph.style.size, 0.6 * (glyph.end - glyph.start))
    return Math.hypot(before.start - glyph.start, before.baseline - glyph.baseline) > nearest
  })
}

/** Text is printed twice for a shadow or a false bold. */
function dropOverprints(words: readonly PositionedWord[]): PositionedWord[] {
  const seen = new Map<string, PositionedWord[]>()
  return words.filter((word) => {
    const duplicates = seen.get(word.text)
    if (duplicates?.some((duplicate) => Math.hypot(duplicate.x - word.x, duplicate.y - word.y) < OVERPRINT * word.size))
      return false
    if (!duplicates) seen.set(word.text, [word])
    else if (duplicates.push(word) > 500) duplicates.shift()
    return true
  })
}
