import { uniq } from 'es-toolkit'
import type { NumberedPage } from '../../page.ts'
import type { DocumentSet } from '../document-set.ts'
import type { Query } from '../query/query.ts'
import type { RankedPassage, Retrieval } from './retrieve-passages.ts'

const MAX_PASSAGES = 3
// Relative to the best passage's probability.
const MIN_PROBABILITY_RATIO = 0.04
const MAX_PAGES = 4
const MAX_SHORT_QUERY_TERMS = 4

export function selectTopPassages({ passages }: Retrieval): RankedPassage[] {
  return passages
    .slice(0, MAX_PASSAGES)
    .filter(({ probability }) => probability >= MIN_PROBABILITY_RATIO * passages[0]!.probability)
}

/** The pages of the top passages, then the next best. A short query is often about the document, so it adds the first. */
export function loadTopPages(documents: DocumentSet, retrieval: Retrieval, { terms }: Query): Promise<NumberedPage[]> {
  const ranked = uniq([...selectTopPassages(retrieval).map(({ page }) => page), ...retrieval.pages])
  const first = terms.length <= MAX_SHORT_QUERY_TERMS ? documents.selectedPages.slice(0, 1) : []
  const pageNumbers = uniq([...ranked.slice(0, MAX_PAGES - 1), ...first, ...ranked])
  return Promise.all(pageNumbers.slice(0, MAX_PAGES).map(documents.loadPage))
}
