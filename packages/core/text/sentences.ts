import type { PageLayout, Span, Word } from '../page.ts'

const MAX_CONTEXT_WORDS = 40
// Another script's terminator, such as "。" or "؟", or an ASCII one between a non-Latin word and a guillemet.
const OTHER_SCRIPT_ENDING = /(?:[\p{Sentence_Terminal}--\p{ASCII}][\p{Pe}\p{Pf}]*|[\p{L}--\p{sc=Latin}][.?!]»)$/v

/** Whether the word at `index` ends a sentence. Initials and short capitalised abbreviations do not. */
export function endsSentence(words: readonly Word[], index: number): boolean {
  const text = words[index]!.text
  if (OTHER_SCRIPT_ENDING.test(text)) return true
  if (!/[.?!]["'”’)\]]*$/.test(text) || /^(\p{L}\.)+$|^\p{Lu}\p{Ll}{1,2}\.$|^\d{1,2}(\.\d+)*\.$/u.test(text))
    return false
  return !/^\p{Ll}/u.test(words[index + 1]?.text ?? '')
}

/** The sentence that contains `span` or, in a table, its row. */
export function findEnclosingSentence(
  { words, lines, blocks }: PageLayout,
  span: Span,
  maxMarginWords = MAX_CONTEXT_WORDS,
): Span {
  const block = blocks.find(({ to }) => to > span.from)!
  if (block.kind === 'table')
    return { from: lines.find(({ to }) => to > span.from)!.from, to: lines.find(({ to }) => to >= span.to)!.to }
  let { from, to } = span
  while (from > Math.max(block.from, span.from - maxMarginWords) && !endsSentence(words, from - 1)) from--
  while (to < Math.min(block.to, span.to + maxMarginWords) && !endsSentence(words, to - 1)) to++
  return { from, to }
}
