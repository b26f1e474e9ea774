import { sumBy, uniqBy } from 'es-toolkit'
import { withDocumentSet } from '../ask/document-set.ts'
import type { Passage } from '../indexing/passages.ts'
import { findOccurrences } from '../indexing/postings.ts'
import { locatePage } from '../indexing/render-page.ts'
import type { CandidateDocument, CollectionContext } from './find-candidates.ts'
import { extractWordTerms } from './index-terms.ts'
import { findReferencePassages, isInFileName } from './match-references.ts'
import type { CollectionQuery } from './parse-collection-query.ts'
import type { Reference } from './parse-references.ts'
import { rankPassages } from './rank-passages.ts'

/** `score` is a logit, relative to the other documents of the same question. */
export type ScoredDocument = {
  document: CandidateDocument
  score: number
  /** Whether every required reference is in the file's name or on its first page. */
  hasProminentReferences?: boolean
}

// A document that scores this far below the best is a similar one, and not the one that is meant.
const MAX_SCORE_GAP = 2
const RERANKED_PASSAGE_COUNT = 12
// A number this short is also a quantity, an amount or a street number, so it needs its label in the same passage.
const MAX_SHORT_NUMBER_LENGTH = 4
const LABEL_TERMS = ['number', 'no', 'nr']

// Logits. A party is named in the file's name, on the first page or often. Any other name is mentioned in passing.
const WEIGHTS = { prominent: 2.5, logFrequency: 0.5, labelled: 1, optionalReference: 2.5, termCoverage: 4 }

/** The documents that `query` may mean, best first. Empty if no candidate has all its required references. */
export async function selectDocuments(
  query: CollectionQuery,
  candidates: readonly CandidateDocument[],
  context: CollectionContext,
): Promise<ScoredDocument[]> {
  if (candidates.length === 0) return []
  const scored =
    query.required.length > 0 ? scoreByReferences(query, candidates) : await scoreByPassages(query, candidates, context)
  scored.sort((a, b) => b.score - a.score)
  return scored.filter(({ score }) => score > scored[0]!.score - MAX_SCORE_GAP)
}

function scoreByReferences(query: CollectionQuery, candidates: readonly CandidateDocument[]): ScoredDocument[] {
  const hasTerm = ({ index }: CandidateDocument, term: string): boolean =>
    findOccurrences(index.postings, term).passages.length > 0
  return candidates.flatMap((document) => {
    const referenceScores = query.required.map((reference) => scoreReference(reference, query, document))
    if (!referenceScores.every((score) => score !== undefined)) return []
    const optionalCount = query.optional.filter((it) => findReferencePassages(it, document.index).length > 0).length
    const coverage = sumBy(query.terms, (term) => Number(hasTerm(document, term))) / (query.terms.length || 1)
    const requiredScore = sumBy(referenceScores, ({ score }) => score)
    const score = requiredScore + WEIGHTS.optionalReference * optionalCount + WEIGHTS.termCoverage * coverage
    return [{ document, score, hasProminentReferences: referenceScores.every(({ isProminent }) => isProminent) }]
  })
}

/** Undefined if the document lacks `reference`, or mentions a supposed party only once, after its first page. */
function scoreReference(
  reference: Reference,
  { noun, parties = [] }: CollectionQuery,
  { index, file }: CandidateDocument,
): { score: number; isProminent: boolean } | undefined {
  const labelTerms = [...extractWordTerms(noun ?? ''), ...LABEL_TERMS]
  const hasLabel = ({ text }: Passage): boolean =>
    text.includes('#') || extractWordTerms(text).some((term) => labelTerms.includes(term))
  const isNumber = reference.kind === 'number' && noun !== undefined && /^\W*[\d-]+\W*$/.test(reference.text)
  const needsLabel = isNumber && reference.terms.join('').length <= MAX_SHORT_NUMBER_LENGTH
  const passages = findReferencePassages(reference, index).filter((passage) => !needsLabel || hasLabel(passage))
  const isNamed = isInFileName(reference, file)
  if (passages.length === 0 && !isNamed) return undefined
  const isProminent = isNamed || passages.some(({ page }) => page === index.passages[0]!.page)
  if (parties.includes(reference) && !isProminent && passages.length === 1) return undefined
  const score =
    WEIGHTS.prominent * Number(isProminent) +
    WEIGHTS.logFrequency * Math.log1p(passages.length) +
    WEIGHTS.labelled * Number(isNumber && passages.some(hasLabel))
  return { score, isProminent }
}

/** A question that names no document goes to those with the most relevant passages. */
function scoreByPassages(
  { text }: CollectionQuery,
  candidates: readonly CandidateDocument[],
  { engine, signal }: CollectionContext,
): Promise<ScoredDocument[]> {
  return withDocumentSet(candidates, undefined, engine, async (documents) => {
    const hits = await rankPassages(text, RERANKED_PASSAGE_COUNT, { documents, engine, signal })
    const scored = hits.map(({ page, relevance }) => ({
      document: locatePage(candidates, page).document,
      // The reranker's logits differ more between two relevant passages than the reference scores do.
      score: relevance / 2,
    }))
    return uniqBy(scored, ({ document }) => document)
  })
}
