import { logSumExp } from '../core/matrix.ts'
import type { CallOptions, PageReading } from '../core/ports/encoders.ts'

const MAX_ANSWER_TOKENS = 32

export type PageReader = {
  encode(image: Uint8Array, callOptions?: CallOptions): Promise<Uint8Array>
  read(
    features: Uint8Array,
    question: string,
    options?: readonly string[],
    callOptions?: CallOptions,
  ): Promise<PageReading>
}

/** Returns the log-probability of each next token after `prefix`. */
export type Decoder = (prefix: readonly number[]) => Promise<Float32Array>

export type Generated = { ids: number[]; logProbabilities: number[] }

/** Greedy decoding. `logProbabilities` includes the end token's, unless `maxTokens` is reached first. */
export async function generateTokens(
  decoder: Decoder,
  endId: number,
  maxTokens: number = MAX_ANSWER_TOKENS,
): Promise<Generated> {
  const generated: Generated = { ids: [], logProbabilities: [] }
  for (;;) {
    const next = await decoder(generated.ids)
    const id = next.reduce((best, value, index) => (value > next[best]! ? index : best), 0)
    generated.logProbabilities.push(next[id]!)
    if (id === endId || generated.ids.push(id) === maxTokens) return generated
  }
}

/** Returns the log-probability that the decoder generates exactly `ids`, followed by one of `endIds`. */
export async function scoreTokens(
  decoder: Decoder,
  ids: readonly number[],
  endIds: readonly number[],
): Promise<number> {
  let sum = 0
  for (const [index, id] of ids.entries()) sum += (await decoder(ids.slice(0, index)))[id]!
  const next = await decoder(ids)
  return sum + logSumExp(endIds.map((id) => next[id]!))
}

/** Truncates an option to the length that the decoder can generate. */
export function truncateAnswer(ids: number[]): number[] {
  return ids.slice(0, MAX_ANSWER_TOKENS)
}

export function computeLogSoftmax(logits: Float32Array): Float32Array {
  const total = logSumExp(logits)
  return logits.map((logit) => logit - total)
}

/** For an empty text, the mean and the minimum are the end token's log-probability. */
export function createPageReading(text: string, { ids, logProbabilities }: Generated, ratings: number[]): PageReading {
  const textLogProbabilities = logProbabilities.slice(0, Math.max(ids.length, 1))
  const meanLogProbability = textLogProbabilities.reduce((sum, value) => sum + value) / textLogProbabilities.length
  const logProbability = logProbabilities.slice(0, ids.length + 1).reduce((sum, value) => sum + value)
  return {
    text: text.trim(),
    logProbability,
    meanLogProbability,
    leastLogProbability: Math.min(...textLogProbabilities),
    ratings,
  }
}
