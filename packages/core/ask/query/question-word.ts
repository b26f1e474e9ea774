import { maxBy, range, upperFirst } from 'es-toolkit'
import { dot } from '../../matrix.ts'
import type { AskContext } from '../context.ts'
import { embedPhrases } from './embed-phrases.ts'

const QUESTION_WORDS = 'who,whose,what,which,when,where,why,how,how many,how much,how long,what year'.split(',')
const MAX_POSITION = 8
// On the cosine similarity of multilingual vectors.
const MIN_SIMILARITY = 0.91
const BIGRAM_BONUS = 0.02
const POSITION_PENALTY = 0.01

/** Replaces the interrogative of a non-English `question` with the English one. */
export async function translateQuestionWord(question: string, context: AskContext): Promise<string> {
  const words = question.replace(/[¿¡]/g, '').split(' ')
  const match = await findQuestionWord(words, context)
  const translated = (match ? words.toSpliced(match.from, match.length, match.word) : words).join(' ')
  return upperFirst(translated.replace(/[? ]*$/, '?'))
}

/** The one or two `words` whose embedding is nearest to that of an English interrogative, which is `word`. */
export async function findQuestionWord(
  words: readonly string[],
  context: AskContext,
): Promise<{ from: number; length: number; word: string } | undefined> {
  const spans = range(Math.min(words.length, MAX_POSITION)).flatMap((from) =>
    [1, 2].map((length) => {
      const text = words.slice(from, from + length).join(' ')
      return { from, length, text: toTemplate(text.toLowerCase().replace(/[?,:]/g, '')) }
    }),
  )
  const vectors = await embedPhrases([...QUESTION_WORDS.map(toTemplate), ...spans.map(({ text }) => text)], context)
  const matches = spans.flatMap((span) =>
    QUESTION_WORDS.filter((word) => word.split(' ').length >= span.length).map((word) => ({
      ...span,
      word,
      similarity: dot(vectors.get(span.text)!, vectors.get(toTemplate(word))!),
    })),
  )
  return maxBy(
    matches.filter(({ similarity }) => similarity >= MIN_SIMILARITY),
    ({ similarity, length, from }) => similarity + BIGRAM_BONUS * length - POSITION_PENALTY * from,
  )
}

/** The model is trained on sentences, and its vectors of bare function words are too alike. */
function toTemplate(phrase: string): string {
  return `${upperFirst(phrase)} X?`
}
