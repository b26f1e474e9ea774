import { chunk } from 'es-toolkit'
import { concatBytes } from '../bytes.ts'
import type { Engine } from '../engine.ts'
import type { DocumentFile } from '../indexing/document-file.ts'
import { getSearchFingerprint } from '../indexing/fingerprints.ts'
import type { Passage } from '../indexing/passages.ts'
import { buildPostings } from '../indexing/postings.ts'
import { quantizeVectors, type SearchIndex } from '../indexing/search-index.ts'
import type { LanguageAnalyzer } from '../languages/analyzer.ts'
import { createFingerprint, loadOrComputeFeature } from '../storage/features.ts'

// Increment it when an analyzer's terms or the embedded text change.
const LANGUAGE_INDEX_VERSION = 1
// Each part is stored, so an interrupted question loses at most one.
const PASSAGES_PER_PART = 128

/** `index` with the terms of `analyzer` and multilingual vectors. They are computed on first use and stored. */
export async function localizeIndex(
  { file, index, analyzer }: { file: DocumentFile; index: SearchIndex; analyzer: LanguageAnalyzer },
  { engine, signal }: { engine: Engine; signal?: AbortSignal },
): Promise<SearchIndex> {
  const fingerprint = await getLanguageFingerprint(analyzer.language, engine)
  const embedPart = async (passages: Passage[]): Promise<{ vectors: Int8Array }> => {
    const texts = passages.map(({ text }) => text)
    return { vectors: quantizeVectors(await engine.encoders.embedMultilingual({ texts }, { signal })) }
  }
  const localized = await loadOrComputeFeature({ file, fingerprint, name: 'search-index' }, engine, async () => {
    const parts = chunk(index.passages, PASSAGES_PER_PART)
    const buffers: Uint8Array[] = []
    for (const [part, passages] of parts.entries()) {
      const name = { file, fingerprint, name: `part-${part}` }
      buffers.push(new Uint8Array((await loadOrComputeFeature(name, engine, () => embedPart(passages))).vectors))
      engine.onProgress?.({ task: 'Indexing its language', done: part + 1, total: parts.length, unit: 'steps' })
    }
    const texts = index.passages.map(({ text }) => text)
    return { searchVectors: new Int8Array(concatBytes(buffers)), postings: buildPostings(texts, analyzer) }
  })
  return { ...index, ...localized }
}

// Its kind is `search`, so that reindexing deletes it with the index that it derives from.
async function getLanguageFingerprint(language: string, engine: Engine): Promise<string> {
  const [search, { recipes }] = await Promise.all([getSearchFingerprint(engine), engine.encoders.describe()])
  return createFingerprint('search', LANGUAGE_INDEX_VERSION, search, language, recipes.multilingual)
}
