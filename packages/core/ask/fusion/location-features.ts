import { getSpanText, type Span } from '../../page.ts'
import { findEnclosingSentence } from '../../text/sentences.ts'
import { parseNumber } from '../../values/parse-number.ts'
import type { Candidate } from '../candidate.ts'
import type { Features } from '../features.ts'
import type { Query } from '../query/query.ts'
import { measureNameRecall, measureOverlap } from '../query/term-overlap.ts'

const CONTEXT_WORD_COUNT = 5
// Running headers, footers and page numbers lie within this fraction of the page's top or bottom.
const MARGIN_HEIGHT = 0.07
// The amounts that the fitted feature `ofLargest` ranges over.
const PRICE = /^\p{Sc}?[\d,]+\.\d\d$/u

/** The words, layout and typography at and around a candidate's `span`. */
export function computeLocationFeatures({ page, label = '', text }: Candidate, span: Span, query: Query): Features {
  const { words, cells, blocks } = page
  const measureRecall = (from: number, to: number): number =>
    measureOverlap(query, getSpanText(words, { from: Math.max(0, from), to })).recall
  const context = `${label} ${getSpanText(words, findEnclosingSentence(page, span))}`
  const spanWords = words.slice(span.from, span.to)
  const [first, last] = [spanWords[0]!, spanWords.at(-1)!]
  const price = parsePrice(text.replaceAll(' ', ''))
  const maxPrice = price && words.reduce((max, word) => Math.max(max, parsePrice(word.text)), 0)
  return {
    present: 1,
    before: measureRecall(span.from - CONTEXT_WORD_COUNT, span.from),
    after: measureRecall(span.to, span.to + CONTEXT_WORD_COUNT),
    context: measureOverlap(query, context).recall,
    names: measureNameRecall(query, context),
    startsCell: Number(cells.some(({ from }) => from === span.from)),
    endsCell: Number(cells.some(({ to }) => to === span.to)),
    crossesCells: Math.log1p(cells.filter(({ from }) => from > span.from && from < span.to).length),
    inTable: Number(blocks.find(({ to }) => to > span.from)?.kind === 'table'),
    afterColon: Number(words[span.from - 1]?.text.endsWith(':') ?? false),
    beforeColon: Number(last.text.endsWith(':')),
    beforeStop: Number(/[.,;]["”)]?$/.test(last.text)),
    splitsName:
      Number(isCapitalised(words[span.from - 1]?.text) && isCapitalised(first.text)) +
      Number(isCapitalised(last.text) && /^\p{Lu}/u.test(words[span.to]?.text ?? '')),
    top: first.box.top,
    inMargin: Number(first.box.top < MARGIN_HEIGHT || last.box.top + last.box.height > 1 - MARGIN_HEIGHT),
    bold: Number(first.bold ?? false),
    doubt: 1 - Math.min(...spanWords.map(({ confidence = 1 }) => confidence)),
    repeats: Math.log1p(words.filter((word) => word.text === last.text).length),
    ofLargest: maxPrice && Math.min(1, price / maxPrice),
  }
}

function parsePrice(text: string): number {
  return PRICE.test(text) ? (parseNumber(text)?.amount ?? 0) : 0
}

function isCapitalised(word = ''): boolean {
  return /^\p{Lu}\p{L}*$/u.test(word)
}
