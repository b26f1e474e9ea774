import { CREDIT_PATTERN } from '../../english/lexicon.ts'
import { getSpanText, type Page, type Span } from '../../page.ts'
import { getEntityKind } from '../../values/entities.ts'
import { parseNumber } from '../../values/parse-number.ts'
import { type Location, locateSpan, type Proposal } from '../candidate.ts'

const CREDIT_WORD = new RegExp(String.raw`^\(?${CREDIT_PATTERN}\)?[,;]?$`, 'i')
/** A minus sign, or a dash that is attached to a currency. A dash alone may be punctuation. */
const SIGN_WORD = /^(?:−|[-−–](?:\p{Sc}|[A-Z]{3}))$/u

/** Extends a `candidate` that is a positive number over the neighbouring words that make it negative. */
export function includeSign<Candidate extends Location & Pick<Proposal, 'kind' | 'text'>>(
  candidate: Candidate,
): Candidate {
  const { kind, page, span, text } = candidate
  const number = kind === 'span' && span ? parseNumber(text) : undefined
  if (!span || !number || number.amount <= 0 || getEntityKind(text) === 'year') return candidate
  const signed = listSignedSpans(page, span, number.type === 'amount')
    .map((extended) => locateSpan(page, extended))
    // An en dash is parsed as a sign only if it touches the number.
    .map((extended) => ({ ...extended, text: extended.text.replace(/^– /, '–') }))
    .find((extended) => parseNumber(extended.text)?.amount === -number.amount)
  return { ...candidate, ...signed }
}

function listSignedSpans({ words, lines, cells }: Page, { from, to }: Span, isAmount: boolean): Span[] {
  const contains = (outer: Span): boolean => outer.from <= from && to <= outer.to
  const [line, cell] = [lines.find(contains), cells.find(contains)]
  if (!line) return []
  const spans: Span[] = []
  // A dash that starts a line is a bullet.
  if (cell && !(cell.from === line.from && /^[-–] /.test(getSpanText(words, cell)))) spans.push(cell)
  if (from > line.from && SIGN_WORD.test(words[from - 1]!.text) && !/\d/.test(words[from - 2]?.text ?? ''))
    spans.push({ from: from - 1, to })
  if (isAmount && to < line.to && CREDIT_WORD.test(words[to]!.text)) spans.push({ from, to: to + 1 })
  return spans
}
