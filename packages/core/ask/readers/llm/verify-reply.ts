import { countBy, maxBy, range, sortBy, uniq } from 'es-toolkit'
import type { NumberedPage, Span } from '../../../page.ts'
import { quoteSpan } from '../../../text/answer-text.ts'
import { compactText } from '../../../text/terms.ts'
import type { CandidateAnswer, Location, Proposal } from '../../candidate.ts'
import { type LocatedText, locateAnswer, locateWords } from '../generative/locate-answer.ts'
import { CELL_SEPARATOR, renderWindow, type Window } from '../generative/render-window.ts'
import { type CalculationOptions, calculate, locateItems } from './calculate.ts'
import type { Reply } from './reply.ts'

export type VerificationOptions = Pick<CalculationOptions, 'question' | 'getConventions'> & {
  /** The pages that the model received. */
  pages: readonly NumberedPage[]
}

type Verified = CandidateAnswer & Location & { text: string }
/** `window` has the quoted pages. `quotes` has the occurrences of each quote, and none for one that isn't on its page. */
type Verify = (answer: string, options: CalculationOptions & { quotes: LocatedText[][] }) => Verified | undefined

// These bound the search time for a reply.
const MAX_QUOTES = 100
const MAX_ANSWER_LENGTH = 2000
const OMISSION = /[|\n…]|\.{3}/

const VERIFIERS: Record<Proposal['kind'], Verify> = {
  span(answer, { window, getScore }) {
    const located = answer ? maxBy(locateAnswer(answer, window), getScore) : undefined
    return located && { ...located, kind: 'span' }
  },
  list(answer, options) {
    const items = locateItems(uniq(splitItems(answer)).join(CELL_SEPARATOR), options)
    if (!items) return undefined
    if (items.length === 1) return { ...items[0]!, kind: 'span' }
    return { ...items[0]!, kind: 'list', items, text: items.map(({ text }) => text).join('; ') }
  },
  'yes-no'(answer, { quotes }) {
    const text = ['Yes', 'No'].find((option) => compactText(option) === compactText(answer))
    return text ? { ...quotes.flat()[0]!, kind: 'yes-no', text } : undefined
  },
  passage(_, { quotes }) {
    if (quotes.some((occurrences) => occurrences.length === 0)) return undefined
    const quotesByPage = Map.groupBy(
      quotes.map(([first]) => first!),
      ({ page }) => page,
    )
    const parts = sortBy([...quotesByPage], [([page]) => page.number]).map(([page, located]) => ({
      page,
      span: {
        from: Math.min(...located.map(({ span }) => span.from)),
        to: Math.max(...located.map(({ span }) => span.to)),
      },
    }))
    const [first, continuation, third] = parts
    const text = parts.map(({ page, span }) => quoteSpan(page, span)).join(' ')
    return third ? undefined : { ...first!, kind: 'passage', continuation, text }
  },
  computed(answer, options) {
    const [, counted] = /^count ?\((.*)\)$/.exec(answer) ?? []
    if (counted && !hasAllOccurrences(splitItems(counted), options.window)) return undefined
    const calculation = calculate(/^(count|days)\b/.test(answer) ? answer : normalizeArithmetic(answer), options)
    return calculation && { ...calculation.operands[0]!, ...calculation, kind: 'computed' }
  },
}

/**
 * The reply's answer in the words of the pages that it quotes, or its calculation as evaluated here.
 * Undefined if no quote is on its cited page, or if those pages lack the answer, an item or an operand.
 */
export function verifyReply(reply: Reply, { pages, ...options }: VerificationOptions): Proposal | undefined {
  const answer = reply.answer.replace(/\s+/g, ' ').trim()
  if (reply.kind === 'none' || reply.quotes.length > MAX_QUOTES || answer.length > MAX_ANSWER_LENGTH) return undefined
  const windows = new Map(pages.map((page) => [page.number, renderPages([page])]))
  const quotes = reply.quotes.flatMap(({ page, text }) => locateQuote(text, windows.get(page)))
  const occurrences = quotes.flat()
  if (occurrences.length === 0) return undefined

  const quotesByPage = Map.groupBy(occurrences, ({ page }) => page)
  const verified = VERIFIERS[reply.kind](answer, {
    ...options,
    quotes,
    window: renderPages([...quotesByPage.keys()]),
    getScore: ({ page, span }) => -Math.min(...quotesByPage.get(page)!.map((quote) => getOverhang(span, quote.span))),
  })
  return verified && { ...verified, source: 'llm', score: 1, features: {} }
}

/** The occurrences of each part of a quote. A quote of a table often skips cells or lines, so it may have several parts. */
function locateQuote(text: string, window: Window | undefined): LocatedText[][] {
  if (!window) return [[]]
  const whole = locateWords(text, window)
  if (whole.length > 0) return [whole]
  const parts = text
    .split(OMISSION)
    .filter(compactText)
    .map((part) => locateWords(part, window))
  return parts.every((occurrences) => occurrences.length > 0) ? parts : [[]]
}

function renderPages(pages: readonly NumberedPage[]): Window {
  return renderWindow(pages.map((page) => ({ page, lineIndexes: range(page.lines.length) })))
}

/** How many words `span` reaches beyond `quote`. */
function getOverhang(span: Span, quote: Span): number {
  return Math.max(0, quote.from - span.from, span.to - quote.to)
}

function splitItems(list: string): string[] {
  return list.split(CELL_SEPARATOR).map((item) => item.trim())
}

/** An item may be counted only as often as it is printed. */
function hasAllOccurrences(items: readonly string[], window: Window): boolean {
  const counts = countBy(items, compactText)
  return items.every(
    (item) => counts[compactText(item)] === 1 || locateWords(item, window).length >= counts[compactText(item)]!,
  )
}

/** Models copy figures with their signs and thousands separators, and append their own result. */
function normalizeArithmetic(expression: string): string {
  return expression
    .split('=')[0]!
    .replace(/\p{Sc}|(?<=\d),(?=\d{3}(?!\d))/gu, '')
    .replaceAll('×', '*')
    .replaceAll('÷', '/')
    .replaceAll('−', '-')
    .trim()
}
