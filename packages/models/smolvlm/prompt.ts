// SmolVLM's chat template, split where the page ends and the question begins.

import type { TextTokenizer } from '../text/tokenizer.ts'
import type { Grid } from './tiles.ts'

export const END_OF_TURN = '<end_of_utterance>'
const AROUND_IMAGE = '<fake_token_around_image>'
const MAX_QUESTION_TOKENS = 256

export function createPagePrompt(tokenizer: TextTokenizer, { rows, columns }: Grid, vectorsPerTile: number): number[] {
  const { getControlId, encode } = tokenizer
  const getTileIds = (label: string): number[] =>
    [AROUND_IMAGE, label, ...Array(vectorsPerTile).fill('<image>')].map(getControlId)
  const ids = [getControlId('<|im_start|>'), ...encode('User:')]
  for (let row = 1; row <= rows; row++) {
    for (let column = 1; column <= columns; column++) ids.push(...getTileIds(`<row_${row}_col_${column}>`))
    ids.push(...encode(row < rows ? '\n' : '\n\n'))
  }
  return [...ids, ...getTileIds('<global-img>'), getControlId(AROUND_IMAGE)]
}

export function createQuestionPrompt({ getControlId, encode }: TextTokenizer, question: string): number[] {
  const questionIds = encode(question.trim()).slice(0, MAX_QUESTION_TOKENS)
  return [
    ...questionIds,
    ...encode('\nGive a very brief answer.'),
    getControlId(END_OF_TURN),
    ...encode('\nAssistant:'),
  ]
}
