import { maxBy, range, upperFirst } from 'es-toolkit'
import { DETERMINER, INTERROGATIVE, POSSESSIVE_SUFFIX, PREPOSITION } from '../../../english/follow-ups.ts'
import { isFunctionWord } from '../../../english/lexicon.ts'
import { dot } from '../../../matrix.ts'
import type { Span } from '../../../page.ts'
import type { AskContext } from '../../context.ts'
import { embedPhrases } from '../embed-phrases.ts'

const MAX_PHRASE_WORDS = 4
// Bounds the number of embeddings for a long question.
const MAX_PHRASES = 48

export function splitQuestion(question: string): string[] {
  return question.replace(/^[¿\s]+|[\s?.!]+$/g, '').split(/\s+/)
}

export function joinQuestion(words: readonly string[]): string {
  return `${upperFirst(words.join(' '))}?`
}

/** The text of `span`, without a final possessive suffix or comma. */
export function getPhrase(words: readonly string[], { from, to }: Span): string {
  return words.slice(from, to).join(' ').replace(/,$/, '').replace(POSSESSIVE_SUFFIX, '')
}

export function isContentWord(word: string, { documents }: AskContext): boolean {
  const token = getPhrase([word], { from: 0, to: 1 }).toLowerCase()
  // "US" and "IT" are names.
  if (/^\p{Lu}{2,}$/u.test(word)) return true
  const isClosedClass = PREPOSITION.test(token) || DETERMINER.test(token) || INTERROGATIVE.test(token)
  return !isClosedClass && !isFunctionWord(token) && !documents.analyzer?.isFunctionWord(token)
}

/** Every short run of content words. None extends past a possessive or a comma. */
export function findPhrases(words: readonly string[], context: AskContext): Span[] {
  const isContent = words.map(
    (word, index) => isContentWord(word, context) && words[index - 1]?.toLowerCase() !== 'how',
  )
  const isRun = ({ from, to }: Span): boolean =>
    range(from, to).every((index) => isContent[index] && (index === to - 1 || !/(?:['’]s?|,)$/.test(words[index]!)))
  return range(words.length)
    .flatMap((from) => range(1, MAX_PHRASE_WORDS + 1).map((length) => ({ from, to: from + length })))
    .filter(isRun)
    .slice(0, MAX_PHRASES)
}

/** The candidate with the greatest `score`: its `bonus` plus the cosine similarity of its `text` to `target`. */
export async function findNearest<Candidate extends { text: string; bonus: number }>(
  target: string,
  candidates: readonly Candidate[],
  context: AskContext,
): Promise<(Candidate & { score: number }) | undefined> {
  const vectors = await embedPhrases([target, ...candidates.map(({ text }) => text)], context)
  const scored = candidates.map((candidate) => ({
    ...candidate,
    score: candidate.bonus + dot(vectors.get(target)!, vectors.get(candidate.text)!),
  }))
  return maxBy(scored, ({ score }) => score)
}
