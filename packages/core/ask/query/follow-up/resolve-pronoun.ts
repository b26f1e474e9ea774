import {
  DETERMINER,
  EXPLETIVE_IT,
  IDENTITY_QUESTION,
  PERSONAL_PRONOUN,
  POSSESSIVE_PRONOUN,
  PRONOUN,
} from '../../../english/follow-ups.ts'
import { QUESTION_TYPE_CUES } from '../../../english/question-types.ts'
import type { Turn } from '../../../history.ts'
import type { AskContext } from '../../context.ts'
import { findNearest, findPhrases, getPhrase, isContentWord, splitQuestion } from './words.ts'

const MAX_NAME_WORDS = 6
// These are added to the cosine similarity of an antecedent to the question's content words.
const NAME_BONUS = 0.25
// "It" may also mean the document, and then needs no replacement.
const DOCUMENT_CANDIDATE = { text: 'document', antecedent: undefined, bonus: -0.15 }
// In "the invoice number" and "the lease end", the first noun is the likelier antecedent.
const WORD_PENALTY = 0.1

/** `words` with its first pronoun replaced by a name or a noun phrase of `previous`, if one fits. */
export async function resolvePronoun(words: string[], previous: Turn, context: AskContext): Promise<string[]> {
  const index = words.findIndex((word) => PRONOUN.test(word) && !isContentWord(word, context))
  if (index < 0 || EXPLETIVE_IT.test(words.join(' ')) || hasOwnAntecedent(words.slice(0, index))) return words
  const pronoun = words[index]!
  const antecedent = await findAntecedent(pronoun, words, previous, context)
  if (!antecedent) return words
  const isPossessive = POSSESSIVE_PRONOUN.test(pronoun) && isContentWord(words[index + 1] ?? 'the', context)
  return words.toSpliced(index, 1, ...`${antecedent}${isPossessive ? "'s" : ''}`.split(' '))
}

/** A phrase that names a type of answer, such as "total" or "start date", is a property of the antecedent. */
function isAttribute(phrase: string): boolean {
  return Object.values(QUESTION_TYPE_CUES).some(({ keywords }) => keywords.test(phrase.toLowerCase()))
}

function hasOwnAntecedent(precedingWords: string[]): boolean {
  return precedingWords.slice(1).some((word) => DETERMINER.test(word) || /^\p{Lu}./u.test(word))
}

async function findAntecedent(
  pronoun: string,
  words: string[],
  { question, answer }: Turn,
  context: AskContext,
): Promise<string | undefined> {
  const previous = splitQuestion(question)
  const isName = /^\p{Lu}/u.test(answer ?? '') && answer!.split(/\s+/).length <= MAX_NAME_WORDS
  const name = isName && IDENTITY_QUESTION.test(question) ? answer!.replace(/\s+/g, ' ') : undefined
  const isSingularThing = /^its?$/i.test(pronoun)
  // In "Who signed the lease?", "it" is the lease. In "Who is the supplier?" it is the answer.
  if (name && (!isSingularThing || /^\w+ (?:is|was) /i.test(question))) return name

  const isCapitalised = (index: number): boolean => index > 0 && /^\p{Lu}/u.test(previous[index] ?? '')
  const candidates = findPhrases(previous, context).flatMap((span) => {
    const text = getPhrase(previous, span)
    const isProperName =
      !isCapitalised(span.from - 1) &&
      !isCapitalised(span.to) &&
      previous.slice(span.from, span.to).every((_, offset) => isCapitalised(span.from + offset))
    if (isProperName) return { text, antecedent: text, bonus: NAME_BONUS }
    if (PERSONAL_PRONOUN.test(pronoun) || isAttribute(text) || !DETERMINER.test(previous[span.from - 1] ?? ''))
      return []
    return { text, antecedent: `the ${text}`, bonus: -WORD_PENALTY * (span.to - span.from - 1) }
  })
  const topic = words.filter((word) => isContentWord(word, context)).join(' ')
  return (await findNearest(topic, [...candidates, ...(isSingularThing ? [DOCUMENT_CANDIDATE] : [])], context))
    ?.antecedent
}
