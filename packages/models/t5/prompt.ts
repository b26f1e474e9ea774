import type { TextTokenizer } from '../text/tokenizer.ts'
import { END_ID } from './step-runner.ts'

const INSTRUCTION = 'Please answer a question about this document. If the question is unanswerable, say "unanswerable".'
const MAX_QUESTION_TOKENS = 96
const MAX_TOKENS = 640
const UNKNOWN_ID = 2

/** `wordTokens` has the indices in `ids` of each word's first and last token, for the leading words that fit. */
export type Prompt = { ids: number[]; wordTokens: { first: number; last: number }[] }

/** The words, the instruction, then the question, as in FLAN's own training. The heads are fitted on this format. */
export function createPrompt(tokenizer: TextTokenizer, question: string, words: readonly string[]): Prompt {
  const suffix = [...tokenizer.encode(INSTRUCTION), ...tokenizer.encode(question).slice(0, MAX_QUESTION_TOKENS), END_ID]
  const ids: number[] = []
  const wordTokens: Prompt['wordTokens'] = []
  for (const word of words) {
    const encoded = tokenizer.encodeWord(word)
    const wordIds = encoded.length > 0 ? encoded : [UNKNOWN_ID]
    if (ids.length + wordIds.length + suffix.length > MAX_TOKENS) break
    wordTokens.push({ first: ids.length, last: ids.length + wordIds.length - 1 })
    ids.push(...wordIds)
  }
  return { ids: [...ids, ...suffix], wordTokens }
}
