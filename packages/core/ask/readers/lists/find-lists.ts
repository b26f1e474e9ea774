import { mean, meanBy, sumBy, uniqBy } from 'es-toolkit'
import { type NumberedPage, overlaps, type Span } from '../../../page.ts'
import type { ContinuedTable } from '../../../tables/load-page-tables.ts'
import { quoteSpan, trimAnswer } from '../../../text/answer-text.ts'
import { compactText } from '../../../text/terms.ts'
import { getEntityKind } from '../../../values/entities.ts'
import type { Location } from '../../candidate.ts'
import type { Features } from '../../features.ts'
import { getTypeProbability } from '../../query/question-types.ts'
import { measureOverlap } from '../../query/term-overlap.ts'
import { splitSentences } from '../sections/extend-to-passage.ts'
import { computeEvidenceFeatures, type EvidenceContext } from '../span-evidence.ts'
import { findEntityLists, findNameLists } from './entity-lists.ts'
import { findGridLists, findRepeatedFields } from './grid-lists.ts'
import { findInlineLists } from './inline-lists.ts'
import type { PageList } from './page-list.ts'
import { findParagraphLists } from './paragraph-lists.ts'

export type ListItem = Location & { span: Span; text: string }
export type DocumentList = Omit<PageList, 'items'> & { items: ListItem[] }

const MAX_ITEMS = 40
const MAX_WORDS = 500
// The items that stand for the others in the features that are costly to compute.
const SAMPLE_SIZE = 4

/** The lists of `pages`, each without repeated items. One that continues on the next of `pages` is joined. */
export function findLists(
  pages: readonly NumberedPage[],
  getTables: (pageNumber: number) => ContinuedTable[],
  { query, retrieval }: Omit<EvidenceContext, 'proposals'>,
): DocumentList[] {
  const lists: DocumentList[] = []
  for (const page of pages.toSorted((a, b) => a.number - b.number)) {
    const isRetrieved = (span: Span): boolean =>
      retrieval.passages.some((passage) => passage.page === page.number && overlaps(passage, span))
    const sentences = splitSentences(page).filter(isRetrieved)
    const pageLists = [
      ...getTables(page.number).flatMap((table) => findGridLists(table, query)),
      ...findParagraphLists(page),
      ...findRepeatedFields(page),
      ...findInlineLists(page, sentences, query.analyzer?.language),
      ...findNameLists(page, sentences),
      ...findEntityLists(page),
    ]
    for (const list of pageLists) {
      const items = list.items.flatMap((spans) => locateItem(page, spans))
      const start = lists.findLast(
        (other) =>
          list.isContinuation &&
          other.seriesKey === list.seriesKey &&
          other.structure === list.structure &&
          other.items.at(-1)!.page.number === page.number - 1,
      )
      if (start) start.items = [...start.items, ...items]
      else if (items.length > 0) lists.push({ ...list, items })
    }
  }
  return lists
    .map((list) => ({ ...list, items: uniqBy(list.items, ({ text }) => compactText(text)) }))
    .filter(({ items }) => items.length > 1 && items.length <= MAX_ITEMS && countWords(items) <= MAX_WORDS)
}

function locateItem(page: NumberedPage, spans: readonly Span[]): ListItem[] {
  const text = trimAnswer(spans.map((span) => quoteSpan(page, span)).join(' '))
  return /[\p{L}\p{N}]/u.test(text) ? [{ page, span: spans[0]!, below: spans.slice(1), text }] : []
}

function countWords(items: readonly ListItem[]): number {
  return sumBy(items, ({ text }) => text.split(' ').length)
}

/** The features that need no model. */
export function computeListFeatures(list: DocumentList, context: EvidenceContext): Features {
  const { query } = context
  const { items, label, structure } = list
  const { page } = items[0]!
  const spans = items.filter((item) => item.page === page).map(({ span }) => span)
  const itemText = items.map(({ text }) => text).join(' ')
  const labelOverlap = measureOverlap(query, label)
  const itemOverlap = measureOverlap(query, itemText)
  const kinds = items.slice(0, SAMPLE_SIZE).map(({ text }) => getEntityKind(text) ?? ('words' as const))
  const lengths = items.map(({ text }) => Math.log(text.split(' ').length))
  const itemLength = mean(lengths)
  return {
    ...computeEvidenceFeatures(page, spans, context),
    [structure]: 1,
    labelRecall: labelOverlap.recall,
    labelPrecision: labelOverlap.precision,
    contextRecall: measureOverlap(query, `${list.context} ${label}`).recall,
    recall: measureOverlap(query, `${list.context} ${label} ${itemText}`).recall,
    itemRecall: itemOverlap.recall,
    labelEndsInColon: Number(label.endsWith(':')),
    itemCount: Math.log(items.length),
    isPair: Number(items.length === 2),
    itemLength,
    lengthDeviation: meanBy(lengths, (length) => Math.abs(length - itemLength)),
    entityShare: meanBy(kinds, (kind) => Number(kind !== 'words')),
    typeProbability: meanBy(kinds, (kind) => getTypeProbability(kind, query)),
    isPartial: Number(list.isContinuation ?? false),
  }
}
