import type { Value } from '../../answer.ts'
import { findUnit } from '../../tables/find-unit.ts'
import { normalizeValue, parseValue } from '../../values/parse-value.ts'
import type { Location } from '../candidate.ts'
import type { DocumentSet } from '../document-set.ts'

/** An answer's `value`. A number in a table also gets the scale and currency of its headings or caption. */
export function getValue(documents: DocumentSet, { text, page, span }: Location & { text: string }): Value | undefined {
  if (!/\d/.test(text)) return undefined
  const conventions = documents.getConventions(page.number)
  // A number with letters after it has its own scale or unit.
  const isBare = span && !/\d\W*\p{L}/u.test(text.replace(/ [A-Z]{3}$| [CD]R$/, ''))
  const unit = isBare ? findUnit(documents.getTables(page.number), span) : {}
  if (!unit.scale && !unit.currency) return normalizeValue(text, conventions)
  const decimalSeparator = conventions.decimalSeparator ?? (documents.isOtherLanguage ? undefined : '.')
  const number = parseValue(text, { ...conventions, decimalSeparator })
  if (!number || number.isAmbiguous || number.type === 'date' || number.type === 'percentage')
    return normalizeValue(text, conventions)
  const currency = number.currency ?? unit.currency
  return {
    type: 'amount',
    amount: number.amount,
    ...(currency && { currency }),
    ...(unit.scale && { scale: unit.scale }),
  }
}
