import { getYearOffset, INTERROGATIVE, POSSESSIVE_SUFFIX, PREPOSITION } from '../../../english/follow-ups.ts'
import { QUESTION_TYPE_CUES } from '../../../english/question-types.ts'
import type { Span } from '../../../page.ts'
import { findEntities } from '../../../values/entities.ts'
import type { AskContext } from '../../context.ts'
import { findObject } from './find-object.ts'
import { findNearest, findPhrases, getPhrase, isContentWord } from './words.ts'

// On the cosine similarity of the fragment to the phrase that it replaces.
const MIN_SCORE = 0.35
const MIN_WHOLE_SUBJECT_SCORE = 0.5
// For a phrase in the same role as the fragment: after the same preposition, or also a name.
const PARALLEL_BONUS = 0.2

/** The words of `previous`, with `fragment` in place of the part that it corresponds to. */
export async function resolveEllipsis(fragment: string[], previous: string[], context: AskContext): Promise<string[]> {
  const text = fragment.join(' ')
  if (INTERROGATIVE.exec(text)?.[0] === text) return previous.join(' ').replace(INTERROGATIVE, text).split(' ')
  return replaceValue(fragment, previous, context) ?? replacePhrase(fragment, previous, context)
}

/** For a `fragment` that is only a date, a year or another typed value. */
function replaceValue(fragment: string[], previous: string[], context: AskContext): string[] | undefined {
  const entities = findEntities(previous)
  const yearOffset = getYearOffset(fragment.join(' '))
  const year = entities.findLast(({ kind }) => kind === 'year')
  if (yearOffset !== 0 && year) {
    const shifted = getPhrase(previous, year).replace(/\d+/, (digits) => String(Number(digits) + yearOffset))
    return replaceSpan(previous, year, [shifted])
  }
  const value = findOnlyValue(fragment, context)
  if (!value) return undefined
  const match = entities.findLast(({ kind }) => kind === value.kind)
  const words = fragment.slice(value.from, value.to)
  if (match) return replaceSpan(previous, match, words)
  // A year also replaces the year of a date.
  const date = value.kind === 'year' && entities.findLast(({ to }) => /^\d{4},?$/.test(previous[to - 1]!))
  return date ? replaceSpan(previous, { from: date.to - 1, to: date.to }, words) : undefined
}

/** The typed value of a `fragment` that has no other content word. */
export function findOnlyValue(fragment: string[], context: AskContext): ReturnType<typeof findEntities>[0] | undefined {
  const [value] = findEntities(fragment)
  const rest = value ? fragment.toSpliced(value.from, value.to - value.from) : []
  return rest.some((word) => isContentWord(word, context)) ? undefined : value
}

async function replacePhrase(fragment: string[], previous: string[], context: AskContext): Promise<string[]> {
  const start = fragment.findIndex((word) => isContentWord(word, context))
  if (start < 0) return fragment
  const phrase = fragment.slice(start)
  const preposition = PREPOSITION.test(fragment[0]!) ? fragment[0]!.toLowerCase() : undefined
  const isName = (word = ''): boolean => /^\p{Lu}/u.test(word)
  const entities = findEntities(previous)
  const spans = findPhrases(previous, context)
  const candidates = spans
    .filter(
      (span) => /\d/.test(phrase.join('')) || entities.every(({ from, to }) => to <= span.from || from >= span.to),
    )
    .map((span) => {
      const precedingWords = previous.slice(Math.max(0, span.from - 2), span.from).map((word) => word.toLowerCase())
      const hasPreposition = preposition !== undefined && precedingWords.includes(preposition)
      const isWholeName =
        span.from > 0 &&
        previous.slice(span.from, span.to).every(isName) &&
        !isName(previous[span.to]) &&
        (span.from === 1 || !isName(previous[span.from - 1]))
      const bonus = PARALLEL_BONUS * (Number(hasPreposition) + Number(isName(phrase[0]) && isWholeName))
      return { ...span, text: getPhrase(previous, span), bonus, hasPreposition }
    })
  const best = await findNearest(phrase.join(' '), candidates, context)
  const isWholeSubject = best && spans.every(({ from, to }) => from >= best.from && to <= best.to)
  const needsStrongMatch = isWholeSubject || (preposition !== undefined && !best?.hasPreposition)
  const isValue = findOnlyValue(fragment, context) !== undefined
  const isMatch = best && best.score >= (needsStrongMatch ? MIN_WHOLE_SUBJECT_SCORE : MIN_SCORE) && !isValue
  const object = isValue ? undefined : findObject(previous, context)
  if (isMatch) {
    // A phrase of several words replaces the whole object, and one word may replace a modifier.
    const replacesObject = object && phrase.length > 1 && best.from >= object.from && best.to <= object.to
    return replaceSpan(previous, replacesObject ? object : best, phrase)
  }
  // Two items of one price list need not be similar. An attribute, such as "the due date", is not an object.
  if (object && !preposition && !isAttribute(phrase)) return replaceSpan(previous, object, phrase)
  // A prepositional phrase, a name or a value narrows the previous question. Anything else is a new subject.
  if (preposition) return [...previous, ...fragment]
  return isValue || (start === 0 && isName(phrase[0])) ? [...previous, 'for', ...phrase] : fragment
}

function isAttribute(phrase: readonly string[]): boolean {
  return Object.values(QUESTION_TYPE_CUES).some(({ keywords }) => keywords.test(phrase.at(-1)!.toLowerCase()))
}

function replaceSpan(words: string[], { from, to }: Span, replacement: string[]): string[] {
  const suffix = POSSESSIVE_SUFFIX.exec(words[to - 1]!)?.[0] ?? ''
  const text = replacement.join(' ')
  return words.toSpliced(from, to - from, ...(POSSESSIVE_SUFFIX.test(text) ? text : text + suffix).split(' '))
}
