import { sumBy, uniq } from 'es-toolkit'
import { containsElement } from '../../english/document-text.ts'
import { findElementReferences, findPageReferences } from '../../english/questions.ts'
import { softmax } from '../../matrix.ts'
import type { Mode } from '../../modes.ts'
import type { AskContext } from '../context.ts'
import type { Query } from '../query/query.ts'
import { getPageEmbeddings, type PageEmbeddings } from './page-vectors.ts'
import { createRankingInput } from './ranking-input.ts'
import { rerankTexts } from './rerank-texts.ts'
import type { Hit } from './search-passages.ts'

export type RankedPassage = Hit & {
  /** The ranking head's probability that it contains the answer. */
  prior: number
  /** The reranker's logit. */
  relevance: number
  /** The probability from both. */
  probability: number
}

export type Retrieval = {
  /** Best first. */
  passages: RankedPassage[]
  /** The `passages`, then those that were not reranked, in descending order of `prior`. */
  hits: (Hit & { prior: number })[]
  /** Best first, including pages that have none of the `passages`. */
  pages: number[]
  /** Whether the query refers to a table, a figure or a similar element that no passage mentions. */
  isElementMissing: boolean
  pageEmbeddings?: PageEmbeddings
}

type RetrievalOptions = AskContext & {
  query: Query
  /** Mode `thorough` computes `pageEmbeddings`, unless they are given. */
  mode?: Mode
  pageEmbeddings?: PageEmbeddings
}

const MIN_RERANKED = 3
const MAX_RERANKED = 8
// The reranker receives passages until their priors sum to this.
const RERANKED_PRIOR_MASS = 0.95
export const RELEVANCE_WEIGHT = 0.6
// Logits: for a passage whose page, table or figure the query refers to, and in addition for that element's caption.
const REFERENCE_BONUS = 5
const CAPTION_BONUS = 3
const MAX_PAGES = 10

export async function retrievePassages(options: RetrievalOptions): Promise<Retrieval> {
  const { documents, query, engine, mode, signal } = options
  signal?.throwIfAborted()
  const pageEmbeddings = options.pageEmbeddings ?? (mode === 'thorough' ? await getPageEmbeddings(options) : undefined)
  const { hits, input, isReferenced, similarPages } = createRankingInput(documents, query, pageEmbeddings)
  const logits = hits.length > 0 ? await engine.heads.rank(input) : []
  const elements = findElementReferences(query.text)
  const getBonus = (hit: Hit): number =>
    REFERENCE_BONUS * Number(isReferenced(hit, hit.page)) +
    CAPTION_BONUS * Number(elements.some((element) => containsElement(hit.text, element, '[:.] ')))
  const priors = softmax(hits.map((hit, index) => logits[index]! + getBonus(hit)))
  const ranked = hits.map((hit, index) => ({ ...hit, prior: priors[index]! })).sort((a, b) => b.prior - a.prior)
  const passages = await rerankPassages(ranked, options)

  // A referenced or visually similar page may have no words.
  const { selectedPages } = documents
  const pages = uniq([
    ...findPageReferences(query.text, selectedPages.at(-1)!, documents.findLabelledPage).filter((page) =>
      selectedPages.includes(page),
    ),
    ...[...passages, ...ranked].map(({ page }) => page),
    ...similarPages,
    ...selectedPages.slice(0, MAX_PAGES),
  ])
  const isElementMissing = elements.some((element) => !hits.some((hit) => containsElement(hit.text, element)))
  const rankedHits = [...passages, ...ranked.slice(passages.length)]
  return { passages, hits: rankedHits, pages: pages.slice(0, MAX_PAGES), isElementMissing, pageEmbeddings }
}

async function rerankPassages(
  ranked: readonly (Hit & { prior: number })[],
  options: RetrievalOptions,
): Promise<RankedPassage[]> {
  const top = ranked
    .slice(0, MAX_RERANKED)
    .filter(
      (_, index) => index < MIN_RERANKED || sumBy(ranked.slice(0, index), ({ prior }) => prior) < RERANKED_PRIOR_MASS,
    )
  if (top.length === 0) return []
  const relevances = await rerankTexts(
    top.map(({ text }) => text),
    options,
  )
  const probabilities = softmax(top.map(({ prior }, index) => Math.log(prior) + RELEVANCE_WEIGHT * relevances[index]!))
  return top
    .map((hit, index) => ({ ...hit, relevance: relevances[index]!, probability: probabilities[index]! }))
    .sort((a, b) => b.probability - a.probability)
}
