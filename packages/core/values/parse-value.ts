import type { Value } from '../answer.ts'
import type { Conventions } from './conventions.ts'
import { translateUnits } from './locale.ts'
import { type ParsedDate, parseDate } from './parse-date.ts'
import { parseLocalizedDate } from './parse-localized-date.ts'
import { type ParsedNumber, parseNumber } from './parse-number.ts'

export type ParsedValue = ParsedDate | ParsedNumber

/** Parses a `text` that is exactly one date or one number. */
export function parseValue(text: string, conventions: Conventions = {}): ParsedValue | undefined {
  if (!/\d/.test(text)) return undefined
  const { decimalSeparator, dateOrder, language } = conventions
  if (!language) return parseNumber(text, decimalSeparator) ?? parseDate(text, dateOrder)
  const translated = translateUnits(text, language)
  return parseNumber(translated, decimalSeparator) ?? parseLocalizedDate(translated, dateOrder)
}

/** An answer's `value`: an unambiguous date or amount, otherwise undefined. */
export function normalizeValue(text: string, conventions?: Conventions): Value | undefined {
  const value = parseValue(text, conventions)
  if (!value || value.isAmbiguous) return undefined
  if (value.type === 'date') return { type: 'date', date: value.date }
  const { type, amount, currency } = value
  return type === 'amount' ? { type, amount, ...(currency && { currency }) } : undefined
}
