import type { Engine } from '../engine.ts'
import { createDocumentFile } from '../indexing/document-file.ts'
import { loadSearchIndex, type SearchIndex } from '../indexing/search-index.ts'
import type { IndexRow } from '../ports/collection-index.ts'
import { TEXT_VECTOR_WIDTH } from '../ports/encoders.ts'
import { getFeaturesPrefix } from '../storage/keys.ts'
import type { Manifest } from '../storage/manifest.ts'
import { decodeRecord } from '../storage/record.ts'
import { extractIndexTerms } from './index-terms.ts'

// Increment it when `extractIndexTerms` or the rows change.
const ROW_VERSION = 1
// BM25 gives further repeats almost no weight.
const MAX_TERM_REPEATS = 4
// A row must fit in a remote call. A term that is cut off is still in its passage's row.
const MAX_DOCUMENT_TERMS = 100_000

export function getRowFingerprint({ recipe }: Manifest): string {
  return `${recipe}/${ROW_VERSION}`
}

/** The summary row is last, so a document that has one is complete. */
export async function createIndexRows(manifest: Manifest, engine: Engine): Promise<IndexRow[]> {
  const { id: document, name = '' } = manifest
  const fingerprint = getRowFingerprint(manifest)
  const { passages, vectors } = await readSearchIndex(manifest, engine)
  const passageTerms = passages.map(({ text }) => extractIndexTerms(text))
  const counts = new Map<string, number>()
  const documentTerms = [extractIndexTerms(name), ...passageTerms]
    .flat()
    .filter((term) => counts.set(term, (counts.get(term) ?? 0) + 1).get(term)! <= MAX_TERM_REPEATS)
  return [
    ...passageTerms.map((terms, index) => ({
      document,
      passageTerms: terms.join(' '),
      vector: vectors.subarray(index * TEXT_VECTOR_WIDTH, (index + 1) * TEXT_VECTOR_WIDTH),
    })),
    { document, fingerprint, documentTerms: documentTerms.slice(0, MAX_DOCUMENT_TERMS).join(' ') },
  ]
}

/** Reads the features under the manifest's own fingerprint, so that an earlier release's document needs no parsing. */
async function readSearchIndex({ id, recipe, pageCount }: Manifest, engine: Engine): Promise<SearchIndex> {
  const stored = await engine.store.get(`${getFeaturesPrefix(engine.tenant, id)}${recipe}/index`)
  const intact = stored && (await decodeRecord<SearchIndex>(stored.bytes))
  if (intact) return intact
  await using file = createDocumentFile(id, engine, { pageCount })
  return await loadSearchIndex(file, engine)
}
