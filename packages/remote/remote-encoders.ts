import { sumBy } from 'es-toolkit'
import pLimit from 'p-limit'
import type { Encoders } from '../core/ports/encoders.ts'
import { createClient, type Transport } from './calls.ts'
import { BATCH_LIMITS, type BatchLimit, encoderProtocol } from './encoder-protocol.ts'

// Enough to keep the server busy during network round trips, and too few to fill its queue.
const BATCH_CONCURRENCY = 4

/** Encoders on another machine. A long list is split into batches that fit one call each. */
export function createRemoteEncoders(transport: Transport): Encoders {
  const remote = createClient(encoderProtocol, transport)
  const getLength = (text: string): number => text.length
  const batchEmbed =
    (method: 'embedTexts' | 'embedMultilingual'): Encoders['embedTexts'] =>
    async ({ texts }, options) => {
      const batches = splitIntoBatches(texts, BATCH_LIMITS[method], getLength)
      const parts = await sendBatches(batches, (texts) => remote[method]({ texts }, options))
      return { values: concatFloats(parts.map((part) => part.values)), width: parts[0]!.width }
    }
  const batchRerank =
    (method: 'rerank' | 'rerankMultilingual'): Encoders['rerank'] =>
    async ({ question, texts }, options) => {
      const batches = splitIntoBatches(texts, BATCH_LIMITS[method], getLength)
      return concatFloats(await sendBatches(batches, (texts) => remote[method]({ question, texts }, options)))
    }
  return {
    ...remote,
    embedTexts: batchEmbed('embedTexts'),
    embedMultilingual: batchEmbed('embedMultilingual'),
    rerank: batchRerank('rerank'),
    rerankMultilingual: batchRerank('rerankMultilingual'),
    async readTexts({ passages, ...rest }, options) {
      const batches = splitIntoBatches(
        passages,
        BATCH_LIMITS.readTexts,
        (words) => sumBy(words, getLength) + words.length,
      )
      return (await sendBatches(batches, (passages) => remote.readTexts({ ...rest, passages }, options))).flat()
    },
  }
}

/** Preserves the order, and returns at least one batch, so that an empty list gets the same result as locally. */
export function splitIntoBatches<Item>(
  items: readonly Item[],
  limit: BatchLimit,
  getSize: (item: Item) => number,
): Item[][] {
  const batches: Item[][] = [[]]
  let characters = 0
  for (const item of items) {
    const { length } = batches.at(-1)!
    if (length >= limit.items || (length > 0 && characters + getSize(item) > limit.characters)) {
      batches.push([])
      characters = 0
    }
    batches.at(-1)!.push(item)
    characters += getSize(item)
  }
  return batches
}

function sendBatches<Batch, Result>(batches: Batch[], send: (batch: Batch) => Promise<Result>): Promise<Result[]> {
  const limit = pLimit(BATCH_CONCURRENCY)
  return limit.map(batches, send).finally(() => limit.clearQueue())
}

function concatFloats(parts: readonly Float32Array[]): Float32Array {
  if (parts.length === 1) return parts[0]!
  const result = new Float32Array(sumBy(parts, (part) => part.length))
  parts.reduce((index, part) => {
    result.set(part, index)
    return index + part.length
  }, 0)
  return result
}
