import { median, uniqBy } from 'es-toolkit'
import { getBoundingBox, getSpanText, type NumberedPage, type Span } from '../../../page.ts'
import { locateSpan, type Proposal } from '../../candidate.ts'
import type { DocumentSet } from '../../document-set.ts'
import type { Query } from '../../query/query.ts'

const MAX_CELLS = 30
const MAX_WORDS = 14
const MAX_LINES = 3
const MAX_FIRST_PAGE_HEADINGS = 6
const MAX_LATER_PAGE_HEADINGS = 3
const MIN_TYPE_PROBABILITY = 0.2

export const HEADING_FEATURE_NAMES = 'prominence size bold capitals centred order lines isPart rank'

/** The headings of the first page and of the best page, if the query may expect a title or a name. */
export function findHeadings(
  { typeProbabilities, terms }: Query,
  pages: readonly NumberedPage[],
  { selectedPages }: DocumentSet,
): Proposal[] {
  if (typeProbabilities.title + typeProbabilities.name < MIN_TYPE_PROBABILITY && terms.length > 1) return []
  const headings = pages.flatMap((page, index) => {
    if (page.number === selectedPages[0]) return findPageHeadings(page)
    return index === 0 ? findPageHeadings(page).slice(0, MAX_LATER_PAGE_HEADINGS) : []
  })
  return uniqBy(headings, ({ text }) => text)
}

/** Short, prominent lines near the top of a page, such as a title or a letterhead. */
function findPageHeadings(page: NumberedPage): Proposal[] {
  const medianSize = median(page.words.map(({ size }) => size))
  const cells = page.cells.slice(0, MAX_CELLS).filter((cell) => {
    const text = getSpanText(page.words, cell)
    return cell.to - cell.from <= MAX_WORDS && /^\P{Ll}*\p{Lu}.*[^:,;]$/u.test(text) && /\p{L}{3}/u.test(text)
  })
  const headings = cells.flatMap((cell, index) => {
    const spans: Span[] = [cell]
    for (const next of cells.slice(index + 1, index + MAX_LINES)) {
      if (!isContinuation(page, spans.at(-1)!, next)) break
      spans.push({ from: cell.from, to: next.to })
    }
    return spans.map((span, lines) => {
      const [previous, next] = [cells[index - 1], cells[index + lines + 1]]
      const isPart = (previous && isContinuation(page, previous, span)) || (next && isContinuation(page, span, next))
      return proposeHeading(page, span, medianSize, { order: 1 / (1 + index), lines, isPart: Number(Boolean(isPart)) })
    })
  })
  return headings
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_FIRST_PAGE_HEADINGS)
    .map((heading, index) => ({ ...heading, features: { ...heading.features, rank: 1 / (1 + index) } }))
}

function isContinuation({ words }: NumberedPage, upper: Span, lower: Span): boolean {
  const [last, next] = [words[upper.to - 1]!, words[lower.from]!]
  const lineSpacing = (next.box.top - last.box.top) / last.box.height
  const isUpperCase = (span: Span): boolean => !/\p{Ll}/u.test(getSpanText(words, span))
  const isSameStyle =
    Math.abs(last.size - next.size) < 0.15 * last.size &&
    last.bold === next.bold &&
    isUpperCase(upper) === isUpperCase(lower)
  return upper.to === lower.from && isSameStyle && lineSpacing > 0.5 && lineSpacing < 3
}

function proposeHeading(
  page: NumberedPage,
  span: Span,
  medianSize: number,
  position: { order: number; lines: number; isPart: number },
): Proposal {
  const words = page.words.slice(span.from, span.to)
  const text = getSpanText(page.words, span)
  const box = getBoundingBox(words.map((word) => word.box))
  const size = Math.log(median(words.map((word) => word.size)) / medianSize)
  const bold = Number(words.every((word) => word.bold))
  const capitals = Number(!/\p{Ll}/u.test(text))
  const centred = Math.exp(-20 * Math.abs(box.left + box.width / 2 - 0.5))
  const prominence = 3 * size + bold + capitals + centred + position.order / 2 - 2 * box.top - Number(/\d/.test(text))
  return {
    kind: 'span',
    source: 'heading',
    ...locateSpan(page, span),
    score: 0.1 / (1 + Math.exp(-prominence)),
    features: { prominence, size, bold, capitals, centred, ...position },
  }
}
