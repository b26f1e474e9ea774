import { DETERMINER, OBJECT_PREPOSITION } from '../../../english/follow-ups.ts'
import type { Span } from '../../../page.ts'
import { getEntityKind } from '../../../values/entities.ts'
import type { AskContext } from '../../context.ts'
import { getPhrase, isContentWord } from './words.ts'

/** The last noun phrase after "of" or "for", without its determiner. A date or another typed value is not an object. */
export function findObject(words: readonly string[], context: AskContext): Span | undefined {
  const phrases = words.flatMap((word, index) => {
    if (index === 0 || !OBJECT_PREPOSITION.test(word)) return []
    const from = index + 1 + Number(DETERMINER.test(words[index + 1] ?? ''))
    const end = words.findIndex((other, position) => position >= from && !isContentWord(other, context))
    return { from, to: end < 0 ? words.length : end }
  })
  return phrases.findLast((span) => span.to > span.from && !getEntityKind(getPhrase(words, span)))
}
