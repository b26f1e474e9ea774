import { countBy, uniq } from 'es-toolkit'
import { getSpanText, type NumberedPage, overlaps, type Span } from '../../../page.ts'
import { findEnclosingSentence } from '../../../text/sentences.ts'
import type { Query } from '../../query/query.ts'
import { measureOverlap } from '../../query/term-overlap.ts'
import { getStatements } from '../fields/statements.ts'
import type { ReaderContext } from '../reader.ts'
import type { Excerpt } from './render-window.ts'

export type ExcerptOptions = Pick<ReaderContext, 'documents' | 'query' | 'retrieval' | 'pages' | 'engine' | 'signal'>

/** `prior` is the ranking head's probability for a whole passage, and 0 for a few of its lines. */
export type RankedExcerpt = Excerpt & { prior: number }

const MAX_PASSAGES = 16
const MAX_FIELDS = 5
const MAX_TERM_LINES = 5
const MAX_HEADER_LINES = 2
const MAX_SENTENCE_MARGIN_WORDS = 15
// Weights a line's recall of the query's terms by its passage's prior.
const PRIOR_EXPONENT = 0.25

/**
 * The generative reader's context, best first: the top passage, the fields and the lines that best match the query,
 * then the other passages. Only two passages of a table fit in a window, so single rows raise its recall.
 */
export async function rankExcerpts(options: ExcerptOptions): Promise<RankedExcerpt[]> {
  const { documents, retrieval, query } = options
  const hits = retrieval.hits.slice(0, MAX_PASSAGES)
  const pages = await Promise.all(uniq(hits.map(({ page }) => page)).map(documents.loadPage))
  const passages = hits.map((hit) => ({ ...hit, page: pages.find(({ number }) => number === hit.page)! }))
  const passageExcerpts = passages.map(({ page, prior, ...span }) => ({
    page,
    prior,
    lineIndexes: findLines(page, span),
  }))
  const fieldExcerpts = (await getStatements(options)).matches
    .filter(({ page }) => pages.some(({ number }) => number === page.number))
    .slice(0, MAX_FIELDS)
    .map(({ page, field }) =>
      excerptSentence(page, field.value, [field.left ?? [], field.above, field.wrapped ?? []].flat()),
    )
  return [
    ...passageExcerpts.slice(0, 1),
    ...fieldExcerpts,
    ...excerptMatchingLines(passages, query),
    ...passageExcerpts.slice(1),
  ]
}

function excerptMatchingLines(
  passages: readonly (Span & { page: NumberedPage; prior: number })[],
  query: Query,
): RankedExcerpt[] {
  return passages
    .flatMap(({ page, prior, ...span }) =>
      page.lines
        .filter((line) => overlaps(line, span))
        .map((line) => {
          const { recall } = measureOverlap(query, getSpanText(page.words, line))
          return { page, line, score: recall * prior ** PRIOR_EXPONENT }
        }),
    )
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_TERM_LINES)
    .map(({ page, line }) => excerptSentence(page, line))
}

/** The lines of the sentence or the table row that contains `span`, and those of `otherSpans`. */
function excerptSentence(page: NumberedPage, span: Span, otherSpans: readonly Span[] = []): RankedExcerpt {
  const spans = [findEnclosingSentence(page, span, MAX_SENTENCE_MARGIN_WORDS), ...otherSpans]
  return { page, prior: 0, lineIndexes: uniq(spans.flatMap((part) => findLines(page, part))) }
}

/** The lines of `span`, with the header lines of a table that starts above it. */
function findLines({ lines, fields }: NumberedPage, span: Span): number[] {
  const headerLines = fields
    .filter(({ value, left }) => left && overlaps(value, span))
    .flatMap(({ above }) => above.filter(({ to }) => to <= span.from))
    .map((header) => lines.findIndex((line) => overlaps(line, header)))
  const counts = countBy(headerLines, (index) => index)
  const shared = uniq(headerLines).filter((index) => counts[index]! > 1)
  const own = [...lines.keys()].filter((index) => overlaps(lines[index]!, span))
  return uniq([...shared.sort((a, b) => counts[b]! - counts[a]!).slice(0, MAX_HEADER_LINES), ...own])
}
