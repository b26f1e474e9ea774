import { getSpanWords, type Page, type Span } from '../../../page.ts'
import { findEntities, findNames } from '../../../values/entities.ts'
import type { Sentence } from '../sections/extend-to-passage.ts'
import type { PageList } from './page-list.ts'
import { describePosition } from './paragraph-lists.ts'

const MAX_PAGE_WORDS = 2000
const EMAIL_ADDRESS = /\w@[\w-]+\.\w/

/** The page's email addresses, and its entities of each kind but plain numbers. */
export function findEntityLists(page: Page): PageList[] {
  const words = getSpanWords(page, { from: 0, to: MAX_PAGE_WORDS })
  const entities = findEntities(words).filter(({ kind }) => kind !== 'number')
  const addresses = words.flatMap((word, from) => (EMAIL_ADDRESS.test(word) ? { from, to: from + 1 } : []))
  return [...Map.groupBy(entities, ({ kind }) => kind).values(), addresses].flatMap((spans) =>
    createList(page, spans, 'entities'),
  )
}

/** The names of several words in each of `sentences` that is prose, without the titles and roles between them. */
export function findNameLists(page: Page, sentences: readonly Sentence[]): PageList[] {
  return sentences
    .filter(({ paragraph }) => !paragraph.isRow)
    .flatMap((sentence) => {
      const names = findNames(getSpanWords(page, sentence)).filter(({ from, to }) => to - from > 1)
      const spans = names.map(({ from, to }) => ({ from: sentence.from + from, to: sentence.from + to }))
      return createList(page, spans, 'names')
    })
}

function createList(page: Page, spans: readonly Span[], structure: PageList['structure']): PageList[] {
  if (spans.length < 2) return []
  return [{ structure, ...describePosition(page, spans[0]!.from), items: spans.map(({ from, to }) => [{ from, to }]) }]
}
