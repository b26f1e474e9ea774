import { sortBy, sumBy } from 'es-toolkit'
import { getSpanText, type NumberedPage, overlaps, type Span } from '../../../page.ts'
import type { Excerpt } from '../generative/render-window.ts'
import { loadBestPages } from '../image/reader.ts'
import type { ReaderContext } from '../reader.ts'
import { encodeText, estimateTokens } from './prompt.ts'

export type ExcerptSelection = {
  /** Best first. */
  excerpts: Excerpt[]
  /** The ranking head's probability that they contain the answer, if the documents do. */
  coverage: number
}

type SelectionContext = Pick<ReaderContext, 'documents' | 'retrieval' | 'fusion'>

const MAX_PAGES = 5
// A page's JSON keys and its markers of omitted lines.
const PAGE_OVERHEAD_TOKENS = 32

/** The best pages, within `maxTokens`: first the top passages' lines, then page by page the lines nearest to those. */
export async function selectExcerpts(maxTokens: number, context: SelectionContext): Promise<ExcerptSelection> {
  const { documents, retrieval, fusion } = context
  const pages = await loadBestPages(context, MAX_PAGES)
  const anchors = [
    ...fusion.candidates.slice(0, 1).flatMap(({ page, span }) => (span ? { ...span, page: page.number } : [])),
    ...retrieval.passages,
  ]
  const lines = pages.flatMap((page, rank) => {
    const pageAnchors = anchors.filter((anchor) => anchor.page === page.number)
    return page.lines.map((line, index) => ({ page, rank, index, distance: getDistance(line, pageAnchors) }))
  })

  const selected: Excerpt[] = pages.map((page) => ({ page, lineIndexes: [] }))
  let tokenCount = PAGE_OVERHEAD_TOKENS * pages.length
  for (const { page, rank, index } of sortBy(lines, [({ distance }) => Math.sign(distance), 'rank', 'distance'])) {
    tokenCount += estimateLineTokens(page, page.lines[index]!)
    if (tokenCount > maxTokens) break
    selected[rank]!.lineIndexes.push(index)
  }
  // A page without words is kept for its image.
  const excerpts = selected
    .filter(({ page, lineIndexes }) => lineIndexes.length > 0 || page.lines.length === 0)
    .map(({ page, lineIndexes }) => ({ page, lineIndexes: lineIndexes.sort((a, b) => a - b) }))

  const isComplete = tokenCount <= maxTokens && pages.length === documents.selectedPages.length
  const coveredHits = retrieval.hits.filter((hit) =>
    excerpts.some(
      ({ page, lineIndexes }) =>
        page.number === hit.page &&
        page.lines.every((line, index) => !overlaps(line, hit) || lineIndexes.includes(index)),
    ),
  )
  return { excerpts, coverage: isComplete ? 1 : sumBy(coveredHits, ({ prior }) => prior) }
}

/** In words, and 0 only if `line` overlaps one of the `anchors`. Without any, it is measured from the page's start. */
function getDistance(line: Span, anchors: readonly Span[]): number {
  if (anchors.length === 0) return line.to
  return Math.min(...anchors.map(({ from, to }) => Math.max(0, from - line.to + 1, line.from - to + 1)))
}

/** The quotation marks of the encoded text stand in for the line break. */
function estimateLineTokens({ words, cells }: NumberedPage, line: Span): number {
  const separatorCount = cells.filter(({ from }) => from > line.from && from < line.to).length
  return estimateTokens(encodeText(` ${getSpanText(words, line)}`)) + separatorCount
}
