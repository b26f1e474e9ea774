import { overlaps, type Page, type Span } from '../../../page.ts'
import { endsSentence } from '../../../text/sentences.ts'

const MAX_ADDED_WORDS = 24

/** Extends a `passage` that starts or ends within a sentence towards the sentence's boundaries. */
export function expandToSentences(passage: Span, { words }: Page): Span {
  let { from, to } = passage
  while (from > 0 && passage.from - from < MAX_ADDED_WORDS && !endsSentence(words, from - 1)) from--
  while (to < words.length && to - passage.to < MAX_ADDED_WORDS / 2 && !endsSentence(words, to - 1)) to++
  return { from, to }
}

/** Extends a `span` that splits a date or an amount to include all of it. */
export function expandToEntities(span: Span, entities: readonly Span[]): Span {
  const overlapping = entities.filter((entity) => overlaps(entity, span))
  return {
    from: Math.min(span.from, overlapping[0]?.from ?? span.from),
    to: Math.max(span.to, overlapping.at(-1)?.to ?? span.to),
  }
}
