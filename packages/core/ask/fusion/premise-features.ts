import { getSpanText, type Span } from '../../page.ts'
import { tokenize } from '../../text/terms.ts'
import { YEAR } from '../../values/entities.ts'
import type { Candidate } from '../candidate.ts'
import type { Features } from '../features.ts'
import type { Query } from '../query/query.ts'
import { measureOverlap } from '../query/term-overlap.ts'

const MAX_LABEL_DISTANCE_LINES = 4

/** Signs that the query presupposes something that the candidate's page does not state. */
export function computePremiseFeatures(candidate: Candidate, query: Query): Features {
  const { computed, 'yes-no': yesNo } = query.kindProbabilities
  return {
    missingYear: Number(isYearMissing(candidate, query)),
    blankField: Number(isFieldBlank(candidate, query)),
    needsReasoning: candidate.kind === 'span' ? computed + yesNo : 0,
  }
}

/** A year also counts as present if its last two digits, as in "FY19", are on the candidate's page. */
function isYearMissing({ page }: Candidate, { terms }: Query): boolean {
  const missingYears = terms.filter(({ text, isInDocuments }) => !isInDocuments && text.match(YEAR)?.[0] === text)
  if (missingYears.length === 0) return false
  const pageTokens = tokenize(page.words.map(({ text }) => text).join(' '))
  return missingYears.some(({ text }) => !pageTokens.includes(text.slice(2)))
}

/** The page has exactly the query's label at the end of a line, and the candidate is not just below it. */
function isFieldBlank({ page, span }: Candidate, query: Query): boolean {
  if (!span) return false
  const labels = page.cells.filter((cell) => {
    if (!page.words[cell.to - 1]!.text.endsWith(':')) return false
    const { recall, precision } = measureOverlap(query, getSpanText(page.words, cell))
    return recall === 1 && precision === 1
  })
  const endsLine = (label: Span): boolean => page.lines.some(({ to }) => to === label.to)
  const precedesSpan = (label: Span): boolean => {
    const [labelBox, spanBox] = [page.words[label.from]!.box, page.words[span.from]!.box]
    return span.from >= label.to && Math.abs(spanBox.top - labelBox.top) < MAX_LABEL_DISTANCE_LINES * labelBox.height
  }
  return labels.length > 0 && labels.every((label) => endsLine(label) && !precedesSpan(label))
}
