import { mapValues, round } from 'es-toolkit'
import type { Citation } from '../../answer.ts'
import { getSpanBox, overlaps, type Page, type Span } from '../../page.ts'
import { formatLocation } from '../../page-location.ts'
import { quoteSpan } from '../../text/answer-text.ts'
import { endsSentence, findEnclosingSentence } from '../../text/sentences.ts'
import { compactText } from '../../text/terms.ts'
import type { Location, Proposal } from '../candidate.ts'

const BOX_DECIMALS = 4

const MAX_SENTENCE_MARGIN_WORDS = 150

export function citeCandidate(candidate: Proposal): Citation[] {
  return listLocations(candidate).map(createCitation)
}

function listLocations(candidate: Proposal): Location[] {
  switch (candidate.kind) {
    case 'list':
      return candidate.items
    case 'computed':
      return candidate.operands
    case 'passage':
      return candidate.continuation ? [candidate, candidate.continuation] : [candidate]
    case 'yes-no':
      return [candidate]
    case 'span': {
      // The page reader's answer may differ from the words that it is aligned to, which then are not its evidence.
      const { page, span, below = [], text } = candidate
      const printed = span ? [span, ...below].map((part) => quoteSpan(page, part)).join(' ') : ''
      return [compactText(printed).includes(compactText(text)) ? candidate : { page }]
    }
  }
}

export function createCitation({ page, span, below = [] }: Location): Citation {
  const name = formatLocation(page, span)
  const location = name && { location: name }
  if (!span) return { page: page.number, text: '', boxes: [], ...location }
  const lines = page.lines.filter((line) => overlaps(line, span))
  const boxedSpans = [
    ...lines.map(({ from, to }) => ({ from: Math.max(from, span.from), to: Math.min(to, span.to) })),
    ...below,
  ]
  const quotedSpans =
    below.length > 0 ? [{ from: lines[0]!.from, to: span.to }, ...below] : [findQuotedSpan(page, span, lines)]
  return {
    page: page.number,
    ...location,
    text: quotedSpans.map((part) => quoteSpan(page, part)).join(' '),
    boxes: boxedSpans.map((part) => mapValues(getSpanBox(page, part), (value) => round(value, BOX_DECIMALS))),
  }
}

/** The whole sentences around `span` in prose, and otherwise its `lines`. */
function findQuotedSpan(page: Page, span: Span, lines: readonly Span[]): Span {
  const sentence = findEnclosingSentence(page, span, MAX_SENTENCE_MARGIN_WORDS)
  return endsSentence(page.words, sentence.to - 1) ? sentence : { from: lines[0]!.from, to: lines.at(-1)!.to }
}
