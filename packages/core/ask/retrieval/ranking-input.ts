import { maxBy } from 'es-toolkit'
import { containsElement } from '../../english/document-text.ts'
import { findElementReferences, findPageReferences } from '../../english/questions.ts'
import { ENGLISH_ANALYZER } from '../../languages/analyzer.ts'
import { createMatrix } from '../../matrix.ts'
import type { RankingInput } from '../../ports/heads.ts'
import { findEntities } from '../../values/entities.ts'
import type { DocumentSet } from '../document-set.ts'
import { type Features, prefixFeatures } from '../features.ts'
import type { Query } from '../query/query.ts'
import type { PageEmbeddings } from './page-vectors.ts'
import { type Hit, searchPassages } from './search-passages.ts'

type SearchResult = {
  hits: Hit[]
  /** A row for each hit. */
  input: RankingInput
  /** Whether the query refers to the passage's page, or to a table or figure in it. */
  isReferenced(passage: { text: string }, page: number): boolean
  /** The pages most similar to the query by SigLIP, best first. */
  similarPages: number[]
}

const SIMILAR_PAGE_COUNT = 4

/** Searches the index, and computes the ranking head's features for each hit. */
export function createRankingInput(
  documents: DocumentSet,
  query: Query,
  pageEmbeddings?: PageEmbeddings,
): SearchResult {
  const referencedPages = findPageReferences(query.text, documents.selectedPages.at(-1)!, documents.findLabelledPage)
  const elements = findElementReferences(query.text)
  const isReferenced: SearchResult['isReferenced'] = ({ text }, page) =>
    referencedPages.includes(page) || elements.some((element) => containsElement(text, element))
  const getPageSimilarity = (page: number): number => pageEmbeddings!.similarities[page - 1]!
  const similarPages = pageEmbeddings
    ? documents.selectedPages
        .toSorted((a, b) => getPageSimilarity(b) - getPageSimilarity(a))
        .slice(0, SIMILAR_PAGE_COUNT)
    : []
  const hits = searchPassages(
    documents,
    query,
    (passage, page) => similarPages.includes(page) || isReferenced(passage, page),
  )
  const maxBm25 = maxBy(hits, ({ bm25 }) => bm25)?.bm25 || 1
  const maxSimilarity = maxBy(hits, ({ similarity }) => similarity)?.similarity ?? 0
  const rows = hits.map((hit) => ({
    lexical: hit.bm25 / maxBm25,
    lexicalLead: Math.log1p(maxBm25 - hit.bm25),
    similarityLead: maxSimilarity - hit.similarity,
    ...computePassageFeatures(hit, query),
    ...(pageEmbeddings && { sightLead: getPageSimilarity(similarPages[0]!) - getPageSimilarity(hit.page) }),
  }))
  const names = Object.keys(rows[0] ?? {})
  const features = createMatrix(rows.map(Object.values), names.length)
  return { hits, isReferenced, similarPages, input: { set: pageEmbeddings ? 'sight' : 'text', features, names } }
}

function computePassageFeatures(hit: Hit, { terms, typeProbabilities, analyzer }: Query): Features {
  const { date, duration, amount, title, name } = typeProbabilities
  const entityKinds = new Set(findEntities(hit.text.split(' ')).map(({ kind }) => kind))
  const sequence = ` ${(analyzer ?? ENGLISH_ANALYZER).extractTerms(hit.text).join(' ')} `
  const bigrams = terms.slice(1).filter(({ text }, index) => sequence.includes(` ${terms[index]!.text} ${text} `))
  return {
    covers: hit.recall,
    pageCovers: hit.pageRecall,
    pairs: bigrams.length / Math.max(1, terms.length - 1),
    similarity: hit.similarity,
    opening: 1 / (1 + hit.passageIndex),
    depth: hit.relativePosition,
    topOfPage: Number(hit.from === 0),
    typeSize: Math.log(Math.max(hit.typeSize, 1)),
    length: Math.log(hit.to - hit.from),
    holdsKind:
      date * Number(entityKinds.has('date')) +
      duration * Number(entityKinds.has('duration')) +
      amount * Number(entityKinds.has('amount')),
    // A query with no rare term is usually about the document itself.
    rarestTerm: Math.min(4, Math.max(0, ...terms.filter(({ isInDocuments }) => isInDocuments).map(({ idf }) => idf))),
    termCount: Math.log1p(terms.length),
    ...prefixFeatures('seeks', { date, title, name, amount }),
  }
}
