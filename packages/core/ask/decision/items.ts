import { type Candidate, locateSpan } from '../candidate.ts'
import type { Query } from '../query/query.ts'
import { splitEnumeration } from '../readers/lists/inline-lists.ts'

// Below a half, since a span that has several items is itself evidence for a list.
const MIN_LIST_PROBABILITY = 0.25

/** The items of a list, or of a span such as "Greece, Malta and Turkey" if the query asks for several. */
export function getItems(candidate: Candidate, query: Query): string[] | undefined {
  if (candidate.kind === 'list') return candidate.items.map((item) => item.text)
  const { kind, page, span } = candidate
  const items =
    kind === 'span' && span && query.kindProbabilities.list >= MIN_LIST_PROBABILITY
      ? splitEnumeration(page, span, query.analyzer?.language)
      : []
  return items.length > 1 ? items.map((item) => locateSpan(page, item).text) : undefined
}
