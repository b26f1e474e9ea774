import { sumBy } from 'es-toolkit'
import type { Passage } from '../../indexing/passages.ts'
import { findOccurrences } from '../../indexing/postings.ts'
import { VECTOR_SCALE } from '../../indexing/search-index.ts'
import { TEXT_VECTOR_WIDTH } from '../../ports/encoders.ts'
import type { DocumentSet, DocumentSetEntry } from '../document-set.ts'
import type { Query } from '../query/query.ts'

/** A passage, with its page numbered across the document set, and its scores from the stored index. */
export type Hit = Passage & {
  /** Its index among its own document's passages. */
  passageIndex: number
  /** Its position among the document set's passages, from 0 to 1. */
  relativePosition: number
  vector: Int8Array
  bm25: number
  /** The fraction of the query's terms that it contains, weighted by IDF. */
  recall: number
  /** The same for its whole page. */
  pageRecall: number
  similarity: number
}

type ScoredPassage = Omit<Hit, keyof Passage | 'vector' | 'relativePosition'> & {
  passage: Passage
  page: number
  vectors: Int8Array
}

const BM25_K1 = 1.2
const BM25_B = 0.75
const TOP_K = 16
const LEADING_PASSAGE_COUNT = 3

/** The top passages by BM25, by similarity and by both, the first passages, and the top ones that are `isPreferred`. */
export function searchPassages(
  documents: DocumentSet,
  query: Pick<Query, 'terms' | 'searchVector'>,
  isPreferred: (passage: Passage, page: number) => boolean,
): Hit[] {
  const selectedPages = new Set(documents.selectedPages)
  const scored = documents.entries.flatMap((entry) =>
    scorePassages(entry, query).filter(({ page }) => selectedPages.has(page)),
  )
  const maxBm25 = scored.reduce((max, { bm25 }) => Math.max(max, bm25), 1e-6)
  const selected = new Set([
    ...selectTopK(scored, ({ bm25 }) => bm25),
    ...selectTopK(scored, ({ similarity }) => similarity),
    ...selectTopK(scored, ({ bm25, similarity }) => bm25 / maxBm25 + 2 * similarity),
    ...scored.slice(0, LEADING_PASSAGE_COUNT),
    ...selectTopK(
      scored.filter(({ passage, page }) => isPreferred(passage, page)),
      ({ similarity }) => similarity,
    ),
  ])
  return scored.flatMap((item, index) => {
    if (!selected.has(item)) return []
    const { passage, vectors, ...scores } = item
    const vector = vectors.subarray(item.passageIndex * TEXT_VECTOR_WIDTH, (item.passageIndex + 1) * TEXT_VECTOR_WIDTH)
    return [{ ...passage, ...scores, vector, relativePosition: index / scored.length }]
  })
}

function scorePassages(
  { index, pageOffset }: DocumentSetEntry,
  { terms, searchVector }: Pick<Query, 'terms' | 'searchVector'>,
): ScoredPassage[] {
  const { passages, postings, vectors, searchVectors = vectors } = index
  const meanLength = postings.lengths.reduce((sum, length) => sum + length, 0) / passages.length
  const totalIdf = sumBy(terms, ({ idf }) => idf)
  const [bm25, recall] = [new Float32Array(passages.length), new Float32Array(passages.length)]
  const pageRecall = new Float32Array(index.pages.length + 1)
  for (const { text, idf } of terms) {
    const occurrences = findOccurrences(postings, text)
    let previousPage = 0
    for (const [position, passageIndex] of occurrences.passages.entries()) {
      const { page } = passages[passageIndex]!
      const count = occurrences.counts[position]!
      const lengthNorm = 1 - BM25_B + (BM25_B * postings.lengths[passageIndex]!) / meanLength
      bm25[passageIndex]! += (idf * count * (BM25_K1 + 1)) / (count + BM25_K1 * lengthNorm)
      recall[passageIndex]! += idf / totalIdf
      if (page !== previousPage) pageRecall[page]! += idf / totalIdf
      previousPage = page
    }
  }
  return passages.map((passage, passageIndex) => ({
    passage,
    page: pageOffset + passage.page,
    passageIndex,
    vectors,
    bm25: bm25[passageIndex]!,
    recall: recall[passageIndex]!,
    pageRecall: pageRecall[passage.page]!,
    similarity: computeSimilarity(searchVectors, passageIndex * TEXT_VECTOR_WIDTH, searchVector),
  }))
}

function computeSimilarity(vectors: Int8Array, offset: number, vector: Float32Array): number {
  let sum = 0
  for (let index = 0; index < TEXT_VECTOR_WIDTH; index++) sum += vectors[offset + index]! * vector[index]!
  return sum / VECTOR_SCALE
}

/** Avoids sorting every passage of a long document. */
function selectTopK(items: readonly ScoredPassage[], getScore: (item: ScoredPassage) => number): ScoredPassage[] {
  const top: ScoredPassage[] = []
  for (const item of items) {
    const score = getScore(item)
    if (top.length === TOP_K && score <= getScore(top.at(-1)!)) continue
    top.splice(top.findLastIndex((other) => getScore(other) >= score) + 1, 0, item)
    top.length = Math.min(top.length, TOP_K)
  }
  return top
}
