import { TRAILING_ABBREVIATION } from '../english/document-text.ts'
import type { Page, Span } from '../page.ts'

/** A span's text, with a word that is hyphenated across two lines rejoined. */
export function quoteSpan({ words, lines }: Page, { from, to }: Span): string {
  let text = ''
  for (let index = from; index < to; index++) {
    const word = words[index]!.text
    const isHyphenated = /\p{L}-$/u.test(text) && lines.some((line) => line.from === index)
    text = isHyphenated ? joinHyphenated(text, word, words) : `${text} ${word}`
  }
  return text.trimStart()
}

/** Keeps the hyphen before a capital or a digit, and if the page hyphenates the same word elsewhere. */
function joinHyphenated(before: string, rest: string, words: Page['words']): string {
  const hyphenated = `${before.slice(before.lastIndexOf(' ') + 1)}${rest.replace(/\P{L}+$/u, '')}`
  const keepsHyphen = !/^\p{Ll}/u.test(rest) || words.some(({ text }) => text.includes(hyphenated))
  return `${keepsHyphen ? before : before.slice(0, -1)}${rest}`
}

/** Removes sentence punctuation, unbalanced parentheses and enclosing quotation marks from the ends of `text`. */
export function trimAnswer(text: string): string {
  const countOccurrences = (character: string): number => text.split(character).length - 1
  const keepsPeriod = TRAILING_ABBREVIATION.test(text)
  let trimmed = text.replace(/^[\s,;:•*|_]+|[\s,;:|_]+$/gu, '').replace(keepsPeriod ? /$^/ : /\.$/, '')
  if (countOccurrences('(') > countOccurrences(')')) trimmed = trimmed.replace(/^\(/, '')
  if (countOccurrences(')') > countOccurrences('(')) trimmed = trimmed.replace(/\)$/, '')
  if (/^["“]?[^"“”]*["”]?$/.test(trimmed)) trimmed = trimmed.replace(/^["“]|["”]$/g, '')
  return trimmed === text ? text : trimAnswer(trimmed)
}
