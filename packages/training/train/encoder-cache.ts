import { createHash } from 'node:crypto'
import { appendFile, readFile, truncate } from 'node:fs/promises'
import { encode } from 'cborg'
import { range } from 'es-toolkit'
import { createMatrix, getRow } from '../../core/matrix.ts'
import { type Encoders, TEXT_VECTOR_WIDTH } from '../../core/ports/encoders.ts'
import { decodeRecord, encodeRecord, splitRecords } from '../../core/storage/record.ts'
import type { ModelName } from '../../models/catalog.ts'

/** Identifies everything that determines a model's output. */
export type GetFingerprint = (model: ModelName) => string

export function createCacheKey(...parts: unknown[]): string {
  return createHash('sha256').update(encode(parts)).digest('hex').slice(0, 32)
}

/**
 * Encoders that cache each model's output for each input in the log file at `path`. The cache holds model outputs,
 * not the heads' features, so it stays valid when those change. Page features are in the engine's store.
 */
export async function createCachedEncoders(
  encoders: Encoders,
  path: string,
  getFingerprint: GetFingerprint,
): Promise<Encoders> {
  const cached = await readLog(path)

  async function getOrComputeMany<Item, Value>(
    model: ModelName,
    context: unknown,
    items: Item[],
    compute: (missing: Item[]) => Promise<Value[]>,
  ): Promise<Value[]> {
    const fingerprint = getFingerprint(model)
    const keys = items.map((item) => createCacheKey(fingerprint, context, item))
    const missing = range(items.length).filter((index) => !cached.has(keys[index]!))
    if (missing.length > 0) {
      const values = await compute(missing.map((index) => items[index]!))
      const entries = missing.map((index, position) => ({ key: keys[index]!, value: values[position] }))
      for (const { key, value } of entries) cached.set(key, value)
      await appendFile(path, Buffer.concat(await Promise.all(entries.map(encodeRecord))))
    }
    return keys.map((key) => cached.get(key) as Value)
  }
  const getOrCompute = async <Value>(model: ModelName, input: unknown, compute: () => Promise<Value>): Promise<Value> =>
    (await getOrComputeMany(model, null, [input], async () => [await compute()]))[0]!

  const cacheEmbedder =
    (model: ModelName, embed: Encoders['embedTexts']): Encoders['embedTexts'] =>
    async ({ texts }, options) => {
      const rows = await getOrComputeMany(model, null, texts, async (missing) => {
        const vectors = await embed({ texts: missing }, options)
        return missing.map((_, index) => getRow(vectors, index).slice())
      })
      return createMatrix(rows, TEXT_VECTOR_WIDTH)
    }
  const cacheReranker =
    (model: ModelName, rerank: Encoders['rerank']): Encoders['rerank'] =>
    async ({ question, texts }, options) => {
      const rerankMissing = async (missing: string[]): Promise<number[]> => [
        ...(await rerank({ question, texts: missing }, options)),
      ]
      return Float32Array.from(await getOrComputeMany(model, question, texts, rerankMissing))
    }

  return {
    ...encoders,
    embedTexts: cacheEmbedder('minilm', encoders.embedTexts),
    embedMultilingual: cacheEmbedder('multilingual', encoders.embedMultilingual),
    rerank: cacheReranker('reranker', encoders.rerank),
    rerankMultilingual: cacheReranker('multirank', encoders.rerankMultilingual),
    readTexts: ({ question, passages }, options) =>
      getOrComputeMany('reader', question, passages, (missing) =>
        encoders.readTexts({ question, passages: missing }, options),
      ),
    readPage: (input, options) => getOrCompute(input.reader, input, () => encoders.readPage(input, options)),
    generateAnswer: (input, options) => getOrCompute('t5', input, () => encoders.generateAnswer(input, options)),
    embedPageQuestion: (input, options) =>
      getOrCompute('siglip', input, () => encoders.embedPageQuestion(input, options)),
  }
}

/** A killed process may leave a partial record, which is truncated so that new records can be appended. */
async function readLog(path: string): Promise<Map<string, unknown>> {
  const cached = new Map<string, unknown>()
  let validByteCount = 0
  for (const record of splitRecords(await readFile(path, { flag: 'a+' }))) {
    const entry = await decodeRecord<{ key: string; value: unknown }>(record)
    if (!entry) {
      await truncate(path, validByteCount)
      break
    }
    cached.set(entry.key, entry.value)
    validByteCount += record.length
  }
  return cached
}
