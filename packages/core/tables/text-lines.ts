import { SUPERSCRIPT_PATTERN } from '../text/footnote-marks.ts'
import { getBounds, getCentreX, getCentreY, type Rectangle, type Rule, type TextBox } from './geometry.ts'

/** The words of one line between wide gaps or vertical rules. */
export type Segment = TextBox & { words: TextBox[] }

export type Line = Rectangle & { size: number; segments: Segment[] }

// In font sizes.
const MAX_SPACE = 0.8
const MAX_SPACE_BETWEEN_NUMBERS = 0.42
const MAX_LINE_OFFSET = 0.45

const NUMBER = new RegExp(
  String.raw`^[-–−+±<>≤≥~(\p{Sc}\s]*[.,]?\d[\d.,:/\s–-]*[%)*†‡\p{Sc}\s]*(?:[a-z]|${SUPERSCRIPT_PATTERN})?$`,
  'u',
)
const PLACEHOLDER = /^\p{Sc}?\s?(?:[-–—−‡†#*]+|\.{2,3}|n\/?\.?a\.?)\s?%?$/iu
const BULLET = /^[•●○◦▪■□◆♦►➢✓·\p{Co}]$/u
const LEADER = /^(?:[._…·]{4,}|[-=]{5,}|…+\.*)$/

/** Whether `text` is a number with any footnote mark, or a placeholder for one such as a dash. */
export function isNumeric(text: string): boolean {
  return NUMBER.test(text) || PLACEHOLDER.test(text)
}

/** Whether `text` is numeric and not a year or a range of years, which are usually headings. */
export function isAmount(text: string): boolean {
  return isNumeric(text) && !/^(?:19|20)\d\d(?:\s?[-–/]\s?\d{2,4})?\D?$/.test(text)
}

export function isCaption(text: string): boolean {
  return /^(?:(?:table|exhibit|figure|chart)\s+[A-Z]{0,3}[-.]?\d|(?:sources?|notes?)\s?:)/i.test(text)
}

/** The vertical gap between two lines, in font sizes. */
export function getGap(upper: Line, lower: Line): number {
  return (lower.top - upper.bottom) / Math.max(upper.size, lower.size)
}

export function createSegment(words: TextBox[]): Segment {
  return {
    ...getBounds(words),
    words,
    text: words.map(({ text }) => text).join(' '),
    size: words.reduce((size, word) => Math.max(size, word.size), 0),
    bold: words.every(({ bold }) => bold),
  }
}

/** Groups words into lines from the top down, and each line into segments from left to right. */
export function groupLines(words: readonly TextBox[], verticalRules: readonly Rule[] = []): Line[] {
  const groups: { anchor: TextBox; words: TextBox[] }[] = []
  for (const word of words.filter(({ text }) => !LEADER.test(text)).sort((a, b) => getCentreY(a) - getCentreY(b))) {
    const group = groups.at(-1)
    if (
      group &&
      getCentreY(word) - getCentreY(group.anchor) < MAX_LINE_OFFSET * Math.max(word.size, group.anchor.size)
    ) {
      group.words.push(word)
      // A superscript sorts before the words of its line.
      if (word.size > group.anchor.size) group.anchor = word
    } else groups.push({ anchor: word, words: [word] })
  }
  return groups.flatMap(({ anchor, words }) => {
    const y = getCentreY(anchor)
    const crossings = verticalRules.filter(({ start, end }) => start < y && y < end).map(({ position }) => position)
    const segments = splitSegments(removeSpacedLeaders(words.sort((a, b) => a.left - b.left)), crossings)
    const extent = { top: y - anchor.size / 2, bottom: y + anchor.size / 2 }
    return segments.length > 0 ? [{ ...getBounds(segments), ...extent, size: anchor.size, segments }] : []
  })
}

function removeSpacedLeaders(words: readonly TextBox[]): TextBox[] {
  return words.filter(
    ({ text }, index) => text !== '.' || (words[index - 1]?.text !== '.' && words[index + 1]?.text !== '.'),
  )
}

function splitSegments(words: readonly TextBox[], rulePositions: readonly number[]): Segment[] {
  const groups: TextBox[][] = []
  for (const word of words) {
    const group = groups.at(-1)
    const last = group?.at(-1)
    const isRuled = last && rulePositions.some((x) => getCentreX(last) < x && x < getCentreX(word))
    if (group && !isRuled && continuesSegment(group, word)) group.push(word)
    else groups.push([word])
  }
  return groups.map(createSegment)
}

function continuesSegment(group: readonly TextBox[], word: TextBox): boolean {
  const last = group.at(-1)!
  const gap = (word.left - last.right) / Math.max(last.size, word.size)
  // Financial statements print a currency sign far to the left of its number.
  if (group.length === 1 && /^\p{Sc}$/u.test(last.text) && isNumeric(word.text)) return true
  if (group.length === 1 && BULLET.test(last.text) && !BULLET.test(word.text) && gap < 3) return true
  if (/\d\)?$/.test(last.text) && /^[%)]+$/.test(word.text) && gap < 2) return true
  if (word.text === '$' && isNumeric(last.text)) return false
  return gap < (isNumeric(last.text) && isNumeric(word.text) ? MAX_SPACE_BETWEEN_NUMBERS : MAX_SPACE)
}

/** `words` in reading order, without leaders. */
export function sortWords(words: readonly TextBox[]): TextBox[] {
  return groupLines(words).flatMap(({ segments }) => segments.flatMap((segment) => segment.words))
}

/** The text of `words` in reading order. */
export function joinWords(words: readonly TextBox[]): string {
  return sortWords(words)
    .map(({ text }) => text)
    .join(' ')
}
