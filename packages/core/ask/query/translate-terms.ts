import { maxBy, uniq } from 'es-toolkit'
import { findOccurrences } from '../../indexing/postings.ts'
import type { LanguageAnalyzer } from '../../languages/analyzer.ts'
import { dot } from '../../matrix.ts'
import type { AskContext } from '../context.ts'
import { searchPassages } from '../retrieval/search-passages.ts'
import { embedPhrases } from './embed-phrases.ts'
import type { Query } from './query.ts'

const PASSAGE_COUNT = 3
const MAX_WORDS = 120
// Of multilingual vectors. A translation is usually above it, and a related word below.
const MIN_SIMILARITY = 0.7

/**
 * Maps each word of an English query that the documents lack to its translation in the most similar passages.
 * A word without one is omitted.
 */
export async function findTranslations(
  query: Pick<Query, 'text' | 'terms' | 'searchVector'>,
  analyzer: LanguageAnalyzer,
  context: AskContext,
): Promise<Map<string, string>> {
  // The model is case-sensitive, and doesn't recognise a German noun in lower case.
  const extractWords = (text: string): string[] =>
    uniq(Array.from(text.match(/[\p{L}\p{M}]+/gu) ?? [])).filter((word) => analyzer.extractTerms(word).length === 1)
  const isInDocuments = (word: string): boolean =>
    context.documents.entries.some(
      ({ index }) => findOccurrences(index.postings, analyzer.extractTerms(word)[0] ?? '').passages.length > 0,
    )
  const missingWords = extractWords(query.text).filter((word) => !isInDocuments(word))
  if (missingWords.length === 0) return new Map()
  const hits = searchPassages(context.documents, query, () => false).sort((a, b) => b.similarity - a.similarity)
  const text = hits.slice(0, PASSAGE_COUNT).map((hit) => hit.text)
  const documentWords = extractWords(text.join(' ')).slice(0, MAX_WORDS)
  const vectors = await embedPhrases([...missingWords, ...documentWords], context)
  return new Map(
    missingWords.flatMap((word) => {
      const getSimilarity = (other: string): number => dot(vectors.get(word)!, vectors.get(other)!)
      const nearest = maxBy(documentWords, getSimilarity)
      return nearest && getSimilarity(nearest) >= MIN_SIMILARITY ? [[word, nearest] as const] : []
    }),
  )
}
