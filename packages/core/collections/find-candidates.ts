import { uniq } from 'es-toolkit'
import pLimit from 'p-limit'
import type { Engine } from '../engine.ts'
import { createDocumentFile } from '../indexing/document-file.ts'
import { getSearchFingerprint } from '../indexing/fingerprints.ts'
import { loadSearchIndex, type SearchIndex } from '../indexing/search-index.ts'
import type { IndexQuery } from '../ports/collection-index.ts'
import { readManifestState } from '../storage/manifest.ts'
import type { Collection, CollectionDocument } from './collection.ts'
import { ignoreLostDocument } from './lost-document.ts'
import type { CollectionQuery } from './parse-collection-query.ts'
import { READ_CONCURRENCY, withTableRecovery } from './update-index.ts'

export type CollectionContext = { collection: Collection; engine: Engine; signal?: AbortSignal }
export type CandidateDocument = CollectionDocument & { index: SearchIndex }

export type Candidates = {
  /** The likeliest first. */
  documents: CandidateDocument[]
  /** Whether the index had further documents. */
  isTruncated: boolean
}

// A document has several matching passages, so a query needs more rows than documents.
const ROWS_PER_DOCUMENT = 4
// The constant of reciprocal rank fusion. A small one favours each ranking's first documents.
const RANK_OFFSET = 10
// So that the documents with all of a question's names and numbers precede the rest.
const REQUIRED_TERMS_WEIGHT = 20

/**
 * Up to `limit` documents that may answer `query`. The index only proposes them, and each is then read from the store.
 * So a stale row never returns a deleted document. A collection within `limit` needs no index.
 */
export async function findCandidates(
  query: CollectionQuery,
  limit: number,
  context: CollectionContext,
): Promise<Candidates> {
  const { ids } = context.collection
  const ranked = ids && ids.length <= limit ? ids : await rankDocumentIds(query, limit, context)
  const documents: CandidateDocument[] = []
  let nextIndex = 0
  while (documents.length < limit && nextIndex < ranked.length) {
    const batch = ranked.slice(nextIndex, nextIndex + limit - documents.length)
    nextIndex += batch.length
    const loaded = await pLimit(READ_CONCURRENCY).map(batch, (id) => loadCandidate(id, context))
    documents.push(...loaded.filter((document) => document !== undefined))
  }
  return { documents, isTruncated: nextIndex < ranked.length }
}

async function rankDocumentIds(query: CollectionQuery, limit: number, context: CollectionContext): Promise<string[]> {
  const { collection, engine, signal } = context
  const rowLimit = limit * ROWS_PER_DOCUMENT
  // An ambiguous date has two terms, of which a document needs only one.
  const requiredTerms = uniq(
    query.required.flatMap(({ kind, terms }) => (kind === 'date' && terms.length > 1 ? [] : terms)),
  )
  const queries: IndexQuery[] = [
    { field: 'documentTerms', terms: requiredTerms, requiresAllTerms: true, rowLimit },
    { field: 'passageTerms', terms: query.terms, rowLimit },
  ]
  if (query.required.length > 0) {
    queries.push({ field: 'passageTerms', terms: uniq(query.required.flatMap(({ terms }) => terms)), rowLimit })
  } else {
    const { values: vector } = await engine.encoders.embedTexts({ texts: [query.text] }, { signal })
    queries.push({ field: 'vector', vector, rowLimit }, { field: 'documentTerms', terms: query.terms, rowLimit })
  }
  const rankings = await withTableRecovery(engine, async () => {
    await collection.updateIndex(signal)
    return engine.collectionIndex.search({ tenant: engine.tenant, ids: collection.ids?.slice(), queries })
  })
  const scores = new Map<string, number>()
  for (const [queryIndex, ranking] of rankings.entries()) {
    for (const [rank, id] of ranking.entries()) {
      const bonus = queryIndex === 0 ? REQUIRED_TERMS_WEIGHT / RANK_OFFSET : 0
      scores.set(id, (scores.get(id) ?? 0) + bonus + 1 / (RANK_OFFSET + rank))
    }
  }
  // Only these can be listed, so any other would be read for nothing, and counted as unchecked.
  const ids = query.condition !== undefined && requiredTerms.length > 0 ? rankings[0]! : [...scores.keys()]
  return ids.toSorted((a, b) => scores.get(b)! - scores.get(a)!)
}

async function loadCandidate(id: string, context: CollectionContext): Promise<CandidateDocument | undefined> {
  const { collection, engine, signal } = context
  signal?.throwIfAborted()
  const { manifest } = await readManifestState(id, engine)
  if (!manifest || manifest.locked) return undefined
  return ignoreLostDocument(async () => {
    const isCurrent = manifest.recipe === (await getSearchFingerprint(engine))
    const document = isCurrent ? { manifest } : await collection.openDocument(id)
    if (!document) return undefined
    await using file = createDocumentFile(id, engine, { pageCount: document.manifest.pageCount, signal })
    return { ...document, file: collection.getFileName(manifest), index: await loadSearchIndex(file, engine) }
  })
}
