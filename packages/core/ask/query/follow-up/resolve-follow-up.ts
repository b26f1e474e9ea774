import { ELLIPSIS_MARKER, INTERROGATIVE, PREPOSITION } from '../../../english/follow-ups.ts'
import { AUXILIARY } from '../../../english/questions.ts'
import type { Turn } from '../../../history.ts'
import { LIMITS } from '../../../limits.ts'
import type { AskContext } from '../../context.ts'
import { findQuestionWord } from '../question-word.ts'
import { findOnlyValue, resolveEllipsis } from './resolve-ellipsis.ts'
import { resolvePronoun } from './resolve-pronoun.ts'
import { findNearest, joinQuestion, splitQuestion } from './words.ts'

const MAX_FRAGMENT_WORDS = 6
// On the cosine similarity of a word's multilingual vector to that of "and".
const MIN_CONJUNCTION_SCORE = 0.87

/** Rewrites a follow-up to `history` as a self-contained question. Returns any other `question` unchanged. */
export async function resolveFollowUp(
  question: string,
  history: readonly Turn[],
  context: AskContext,
): Promise<string> {
  // An earlier question may be a follow-up too.
  let previous: Turn | undefined
  for (const turn of [...history.slice(-LIMITS.historyTurns), { question }]) {
    previous = { ...turn, question: previous ? await resolveTurn(turn.question, previous, context) : turn.question }
  }
  return previous!.question
}

async function resolveTurn(question: string, previous: Turn, context: AskContext): Promise<string> {
  const words = splitQuestion(question)
  const rest = await removeMarker(words, context)
  const resolved = (await isFragment(rest, rest.length < words.length, context))
    ? await resolveEllipsis(rest, splitQuestion(previous.question), context)
    : await resolvePronoun(rest, previous, context)
  const text = joinQuestion(resolved)
  const isChanged = resolved.join(' ') !== words.join(' ')
  return isChanged && text.length <= LIMITS.questionCharacters && /[\p{L}\d]/u.test(text) ? text : question
}

/** Removes a leading "and" or "what about", or the conjunction of the documents' language. */
async function removeMarker(words: string[], context: AskContext): Promise<string[]> {
  const [first = '', ...others] = words
  const rest = words.join(' ').replace(ELLIPSIS_MARKER, '').split(' ')
  if (rest.length < words.length || others.length === 0) return rest
  if (!context.documents.analyzer?.isFunctionWord(first.toLowerCase())) return words
  const conjunction = await findNearest(first.toLowerCase(), [{ text: 'and', bonus: 0 }], context)
  return conjunction!.score >= MIN_CONJUNCTION_SCORE ? others : words
}

/** A label such as "total amount" is self-contained, so a fragment needs a marker, a preposition or an article. */
async function isFragment(words: string[], hasMarker: boolean, context: AskContext): Promise<boolean> {
  const text = words.join(' ')
  const interrogative = INTERROGATIVE.exec(text)?.[0]
  if (interrogative) return interrogative === text
  if (words.length > MAX_FRAGMENT_WORDS || AUXILIARY.test(text) || /^(?:its|their|his|her) /i.test(text)) return false
  if (findOnlyValue(words, context)) return true
  if (context.documents.analyzer && (await findQuestionWord(words, context))) return false
  return hasMarker || (words.length > 1 && (PREPOSITION.test(words[0]!) || /^the \S+$/i.test(text)))
}
