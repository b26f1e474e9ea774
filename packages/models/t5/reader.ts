import { capitalize, sum, uniq } from 'es-toolkit'
import { logSumExp } from '../../core/matrix.ts'
import type { GeneratedAnswer } from '../../core/ports/encoders.ts'
import { computeLogSoftmax, type Decoder, generateTokens } from '../generate.ts'
import { createIdTensor, getFloats, type Tensors } from '../graph/session.ts'
import { MASKED_LOGIT } from '../text/reader.ts'
import { getDecoderShape, type T5 } from './graphs.ts'
import { computeEncoderBuckets } from './position-buckets.ts'
import { createPrompt } from './prompt.ts'
import { createDecoder, createStepRunner, END_ID } from './step-runner.ts'

const MAX_ANSWER_TOKENS = 48
const MAX_UNANSWERABLE_PROBABILITY = 0.98

export async function generateAnswer(model: T5, question: string, words: readonly string[]): Promise<GeneratedAnswer> {
  const tokenizer = await model.tokenizer()
  const { ids, wordTokens } = createPrompt(tokenizer, question, words)
  const { hidden, pointer } = await runEncoder(model, ids)

  const logits = getFloats(pointer)
  const starts = new Float32Array(words.length).fill(MASKED_LOGIT)
  const ends = starts.slice()
  for (const [index, { first, last }] of wordTokens.entries()) {
    starts[index] = logits[2 * first]!
    ends[index] = logits[2 * last + 1]!
  }

  const decoder = createDecoder(createStepRunner(model, getDecoderShape(model.config), { hidden: hidden! }))
  const first = await decoder([])
  const getFirstTokenIds = (word: string): number[] =>
    [word, capitalize(word)].map((text) => tokenizer.encode(text)[0]!)
  const getLogProbability = (word: string): number => logSumExp(uniq(getFirstTokenIds(word)).map((id) => first[id]!))
  const reading = {
    starts,
    ends,
    none: logits.at(-2)! + logits.at(-1)!,
    unanswerable: Math.exp(getLogProbability('unanswerable')),
    yes: 1 / (1 + Math.exp(getLogProbability('no') - getLogProbability('yes'))),
  }
  if (reading.unanswerable > MAX_UNANSWERABLE_PROBABILITY)
    return { ...reading, text: '', logProbability: 0, minLogProbability: 0 }

  // The fusion head decides whether to refuse, so the text is always an attempt at an answer.
  const generated = await generateTokens(
    forbidFirstTokens(decoder, getFirstTokenIds('unanswerable')),
    END_ID,
    MAX_ANSWER_TOKENS,
  )
  return {
    ...reading,
    text: tokenizer.decode(generated.ids),
    logProbability: sum(generated.logProbabilities),
    minLogProbability: Math.min(...generated.logProbabilities),
  }
}

/** Returns `hidden`, the final normalised states, and `pointer`, a start and an end logit for each token. */
export function runEncoder(model: T5, ids: readonly number[]): Promise<Tensors> {
  const buckets = createIdTensor(computeEncoderBuckets(ids.length), [ids.length, ids.length])
  return model.run('encoder', { ids: createIdTensor(ids), buckets })
}

/** Conditions `decoder` on a first token that is not among `tokenIds`. */
function forbidFirstTokens(decoder: Decoder, tokenIds: readonly number[]): Decoder {
  return async (prefix) => {
    const next = await decoder(prefix)
    if (prefix.length > 0) return next
    return computeLogSoftmax(next.map((value, id) => (tokenIds.includes(id) ? MASKED_LOGIT : value)))
  }
}
