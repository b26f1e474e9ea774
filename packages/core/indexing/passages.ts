import { median } from 'es-toolkit'
import { isFunctionWord } from '../english/lexicon.ts'
import { getSpanText, type Page, type Span } from '../page.ts'
import { endsSentence } from '../text/sentences.ts'
import { tokenize } from '../text/terms.ts'

export type Passage = Span & {
  page: number
  text: string
  /** Its largest font size, as a multiple of the page's median. */
  typeSize: number
}

const MIN_WORDS = 45
const MAX_WORDS = 110
const MAX_EMBEDDED_WORDS = 56

/** Splits a page into passages that cover each word once, preferring sentence and block boundaries. */
export function splitPassages(page: Page, pageNumber: number): Passage[] {
  const { words } = page
  const breakScores = scoreBreaks(page)
  const medianSize = median(words.map((word) => word.size)) || 1
  const passages: Passage[] = []
  for (let from = 0; from < words.length; from = passages.at(-1)!.to) {
    const span = { from, to: findBestBreak(breakScores, from) }
    const largest = Math.max(...words.slice(from, span.to).map((word) => word.size))
    passages.push({ ...span, page: pageNumber, text: getSpanText(words, span), typeSize: largest / medianSize })
  }
  return passages
}

/** The score of each word as the start of a passage. */
function scoreBreaks({ words, lines, blocks }: Page): number[] {
  const breakScores: number[] = words.map((_, index) => {
    if (index === 0) return 0
    return endsSentence(words, index - 1)
      ? 3
      : /;$/.test(words[index - 1]!.text)
        ? 2
        : /,$/.test(words[index - 1]!.text)
          ? 1
          : 0
  })
  for (const { from } of lines) breakScores[from]! += 0.5
  for (const { from } of blocks) breakScores[from]! += 2
  return breakScores
}

function findBestBreak(breakScores: readonly number[], from: number): number {
  if (breakScores.length - from <= MAX_WORDS) return breakScores.length
  let best = from + MIN_WORDS
  for (let index = best; index <= from + MAX_WORDS; index++) if (breakScores[index]! >= breakScores[best]!) best = index
  return best
}

/** MiniLM's input. Function words, numbers and repeats are half of the tokens and carry little of the topic. */
export function getEmbeddingText(text: string): string {
  const contentWords = tokenize(text).filter(
    (token) => token.length > 1 && !isFunctionWord(token) && !/^\d/.test(token),
  )
  return [...new Set(contentWords)].slice(0, MAX_EMBEDDED_WORDS).join(' ')
}
