import { uniq } from 'es-toolkit'
import { getRow } from '../../matrix.ts'
import { getTenantPrefix } from '../../storage/keys.ts'
import type { AskContext, EngineContext } from '../context.ts'

/** Vectors for short texts, from the model that indexed `documents`. They are cached in memory, because labels recur. */
export async function embedPhrases(
  phrases: readonly string[],
  { engine: { memory, encoders, tenant }, signal, documents }: EngineContext & Partial<AskContext>,
): Promise<Map<string, Float32Array>> {
  const keyPrefix = `${getTenantPrefix(tenant)}${documents?.analyzer ? 'multilingual-phrases' : 'phrases'}/`
  const vectors = new Map<string, Float32Array>()
  const texts = uniq(phrases).filter((phrase) => {
    const cached = memory.get(keyPrefix + phrase)
    if (cached) vectors.set(phrase, cached as Float32Array)
    return !cached
  })
  if (texts.length === 0) return vectors
  const embeddings = await encoders[documents?.analyzer ? 'embedMultilingual' : 'embedTexts']({ texts }, { signal })
  for (const [index, text] of texts.entries()) {
    const vector = getRow(embeddings, index).slice()
    memory.set(keyPrefix + text, vector, { size: vector.byteLength })
    vectors.set(text, vector)
  }
  return vectors
}
