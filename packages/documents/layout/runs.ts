import type { ExtractedWord, Frame } from '../extracted-page.ts'
import { getHeight } from '../geometry.ts'

/** Words that are read together, and their bounding frame. */
export type Run = Frame & {
  words: ExtractedWord[]
  /** The height of one of its lines. */
  lineHeight: number
}

/** `maxNextLeft` is the largest x at which its next word may start. */
type Chain = { words: ExtractedWord[]; last: ExtractedWord; maxNextLeft: number }

// In line heights. A space is about 0.25, and 0.55 in a monospace font.
const MAX_SPACE = 0.85
const MAX_SPACE_AFTER_PUNCTUATION = 1.3
// In letters.
const MAX_MONOSPACE_GAP = 1.7
const LEADER = /^[._…·]{4,}$/

export function createRun(words: ExtractedWord[]): Run {
  const run = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity, words, lineHeight: 0 }
  for (const { frame } of words) {
    run.left = Math.min(run.left, frame.left)
    run.top = Math.min(run.top, frame.top)
    run.right = Math.max(run.right, frame.right)
    run.bottom = Math.max(run.bottom, frame.bottom)
    run.lineHeight += getHeight(frame) / words.length
  }
  return run
}

export function getCentreY({ top, bottom }: Frame): number {
  return (top + bottom) / 2
}

export function getHorizontalOverlap(a: Frame, b: Frame): number {
  return Math.min(a.right, b.right) - Math.max(a.left, b.left)
}

export function getVerticalOverlap(a: Frame, b: Frame): number {
  return Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top)
}

export function getRunText({ words }: Run): string {
  return words.map((word) => word.text).join(' ')
}

/** Chains words from left to right while only a space separates them. Dot leaders and fill-in blanks count as gaps. */
export function chainWords(words: readonly ExtractedWord[]): Run[] {
  const chains: Chain[] = []
  let open: Chain[] = []
  for (const word of words.filter(({ text }) => !LEADER.test(text)).sort((a, b) => a.frame.left - b.frame.left)) {
    const { frame } = word
    let best: Chain | undefined
    let bestFit = 0.5
    let stale = false
    for (const chain of open) {
      const { last, maxNextLeft } = chain
      stale ||= frame.left > maxNextLeft
      if (frame.left > maxNextLeft || last.frame.bottom < frame.top || frame.bottom < last.frame.top) continue
      const fit = scoreLineFit(last.frame, frame)
      if (fit > bestFit && !startsNextFigure(last, word)) [best, bestFit] = [chain, fit]
    }
    if (stale) open = open.filter(({ maxNextLeft }) => frame.left <= maxNextLeft)
    if (!best) {
      best = { words: [], last: word, maxNextLeft: 0 }
      chains.push(best)
      open.push(best)
    }
    best.words.push(word)
    best.last = word
    best.maxNextLeft = getMaxNextLeft(word)
  }
  return chains.map((chain) => createRun(chain.words))
}

function getMaxNextLeft(word: ExtractedWord): number {
  const maxSpace = /\p{Ll}[.,;]$/u.test(word.text) ? MAX_SPACE_AFTER_PUNCTUATION : MAX_SPACE
  return word.frame.right + Math.max(maxSpace * getHeight(word.frame), getMonospaceGap(word))
}

/** OCR sizes a word by its ink, and a typewriter's space is then wider than its line is high. */
function getMonospaceGap({ text, frame, confidence }: ExtractedWord): number {
  if (confidence === undefined) return 0
  const pitch = (frame.right - frame.left) / Math.max(1, text.length - 0.25)
  return Math.min(MAX_MONOSPACE_GAP * pitch, MAX_SPACE_AFTER_PUNCTUATION * getHeight(frame))
}

/** In a tight table, a column's currency sign is closer to the figure before it than to its own. */
function startsNextFigure(last: ExtractedWord, next: ExtractedWord): boolean {
  return next.text === '$' && /^[\d,.()]*\d\)?$/.test(last.text)
}

/** How well two frames sit on one line, from 0 to 1. Text of a very different size, such as a watermark, scores 0. */
function scoreLineFit(a: Frame, b: Frame): number {
  const [short, tall] = [Math.min(getHeight(a), getHeight(b)), Math.max(getHeight(a), getHeight(b))]
  return tall > 2.2 * short ? 0 : getVerticalOverlap(a, b) / ((2 * short + tall) / 3)
}
