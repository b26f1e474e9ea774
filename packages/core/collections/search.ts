import { round } from 'es-toolkit'
import { createCitation } from '../ask/decision/citation.ts'
import { withDocumentSet } from '../ask/document-set.ts'
import type { Engine } from '../engine.ts'
import { locatePage } from '../indexing/render-page.ts'
import { checkQuestion } from '../text/question.ts'
import type { CollectionDocument } from './collection.ts'
import { type CollectionContext, findCandidates } from './find-candidates.ts'
import { parseCollectionQuery } from './parse-collection-query.ts'
import { rankPassages } from './rank-passages.ts'
import { DEFAULT_RESULT_LIMIT } from './result-limits.ts'
import type { SearchResult } from './search-result.ts'

export type SearchOptions = {
  /** The maximum number of results, from 1 to 30. 10 by default. */
  limit?: number
  /** Aborting rejects the call with `signal.reason`. */
  signal?: AbortSignal
}

type DocumentSearchRequest = SearchOptions & { documents: readonly CollectionDocument[]; query: string; engine: Engine }

const MIN_RERANKED = 16
const MIN_CANDIDATE_DOCUMENTS = 16
// Spreads the reranker's logits, which range from about -12 to 12, over the scores.
const SCORE_TEMPERATURE = 3
const SCORE_DECIMALS = 3

/** The passages of `documents` that best match `query`, best first. */
export async function searchDocuments(request: DocumentSearchRequest): Promise<SearchResult[]> {
  const { documents, engine, signal, limit = DEFAULT_RESULT_LIMIT } = request
  const query = checkQuestion(request.query)
  signal?.throwIfAborted()
  if (documents.length === 0) return []
  return withDocumentSet(documents, undefined, engine, async (documentSet) => {
    const hits = await rankPassages(query, Math.max(limit, MIN_RERANKED), { documents: documentSet, engine, signal })
    const results = hits.slice(0, limit).map(async (hit) => {
      const { document, page } = locatePage(documents, hit.page)
      const { boxes, location } = createCitation({ page: await documentSet.loadPage(hit.page), span: hit })
      const score = round(1 / (1 + Math.exp(-hit.relevance / SCORE_TEMPERATURE)), SCORE_DECIMALS)
      return { document: document.manifest.id, file: document.file, page, location, text: hit.text, boxes, score }
    })
    return Promise.all(results)
  })
}

export async function searchCollection(
  request: CollectionContext & SearchOptions & { query: string },
): Promise<SearchResult[]> {
  // A search requires nothing of a document, and its names and numbers count as other terms do.
  const query = { ...parseCollectionQuery(request.query), required: [], condition: undefined }
  const { documents } = await findCandidates(query, Math.max(request.limit ?? 0, MIN_CANDIDATE_DOCUMENTS), request)
  return searchDocuments({ ...request, documents })
}
