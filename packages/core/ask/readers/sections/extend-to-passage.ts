import type { PageLayout, Span } from '../../../page.ts'
import { endsSentence } from '../../../text/sentences.ts'
import { type Paragraph, splitParagraphs } from '../paragraphs.ts'

export type Sentence = Span & { paragraph: Paragraph }

const MAX_PASSAGE_WORDS = 105
// A passage continues into the next paragraph of its section until it has this many words.
const TARGET_PASSAGE_WORDS = 60
const MIN_PASSAGE_WORDS = 12
// Of the context before the span, which leaves room for the sentences after it.
const MAX_LEADING_WORDS = 45
const MAX_SENTENCE_WORDS = 100

/** The page's sentences. A heading or a table row is one, and a run of words without a terminator is cut. */
export function splitSentences(page: PageLayout): Sentence[] {
  return splitParagraphs(page).flatMap((paragraph) => {
    const sentences: Sentence[] = []
    for (let from = paragraph.from, to = from + 1; to <= paragraph.to; to++) {
      const isMarker = paragraph.marker !== undefined && to === paragraph.from + 1
      const isEnd = (!isMarker && endsSentence(page.words, to - 1)) || to - from === MAX_SENTENCE_WORDS
      if (!isEnd && to < paragraph.to) continue
      sentences.push({ from, to, paragraph })
      from = to
    }
    return sentences
  })
}

/** The sentences around `span`: its paragraph with the heading, and the next paragraphs of a short section. */
export function extendToPassage(page: PageLayout, span: Span, sentences = splitSentences(page)): Span {
  let first = sentences.findIndex(({ to }) => to > span.from)
  let last = sentences.findIndex(({ to }) => to >= span.to)
  const countWords = (start: number, end: number): number => sentences[end]!.to - sentences[start]!.from
  const anchorFrom = sentences[first]!.from

  const extendBackward = (maxLeadingWords: number): void => {
    while (first > 0 && countWords(first - 1, last) <= MAX_PASSAGE_WORDS) {
      const [previous, { paragraph }] = [sentences[first - 1]!, sentences[first]!]
      const introduces = previous.paragraph.isHeading || page.words[previous.to - 1]!.text.endsWith(':')
      const isAttached = previous.paragraph === paragraph || (introduces && !paragraph.isHeading)
      if (!isAttached || anchorFrom - previous.from > maxLeadingWords) break
      first--
    }
  }
  extendBackward(MAX_LEADING_WORDS)
  while (last + 1 < sentences.length && countWords(first, last + 1) <= MAX_PASSAGE_WORDS) {
    const [{ paragraph, to }, next] = [sentences[last]!, sentences[last + 1]!]
    const isOpen = paragraph.isHeading || !endsSentence(page.words, to - 1) || next.paragraph.marker !== undefined
    const maxWords = next.paragraph.isHeading ? MIN_PASSAGE_WORDS : isOpen ? Infinity : TARGET_PASSAGE_WORDS
    if (next.paragraph !== paragraph && countWords(first, last) >= maxWords) break
    last++
  }
  extendBackward(MAX_PASSAGE_WORDS)
  return { from: sentences[first]!.from, to: sentences[last]!.to }
}

/** Whether the spans share at least half of the shorter one's words. */
export function isSamePassage(a: Span, b: Span): boolean {
  return 2 * (Math.min(a.to, b.to) - Math.max(a.from, b.from)) >= Math.min(a.to - a.from, b.to - b.from)
}
