import { compactText } from '../text/terms.ts'
import type { Conventions } from '../values/conventions.ts'
import { parseLocalizedDate } from '../values/parse-localized-date.ts'
import { type ParsedNumber, parseNumber } from '../values/parse-number.ts'
import type { Scalar } from './extraction.ts'
import type { ScalarProperty } from './schema.ts'
import { findValues } from './value-kinds.ts'

/** `isAmbiguous`: the document's conventions don't determine the order of a date, or a decimal separator. */
export type TypedValue = { value: NonNullable<Scalar>; amount?: number; isAmbiguous: boolean }

/** An ambiguous value has two interpretations, so its confidence is multiplied by this. */
export const AMBIGUITY_FACTOR = 0.6

const TRUE = /^(?:yes|true|ja|oui|s[ií]|\[checked\]|\[x\]|[x☑☒✓✔])$/i
const FALSE = /^(?:no|false|nein|non|\[unchecked\]|\[ \]|☐)$/i

/** Converts printed `text` to the property's type. Undefined if it is not a value of that type, or not in its `enum`. */
export function toTypedValue(
  text: string,
  { type, choices }: Pick<ScalarProperty, 'type' | 'choices'>,
  conventions: Conventions,
): TypedValue | undefined {
  if (type === 'boolean') {
    return TRUE.test(text) || FALSE.test(text) ? { value: TRUE.test(text), isAmbiguous: false } : undefined
  }
  if (type === 'date') {
    const date = parseOnlyValue(text, (part) => parseLocalizedDate(part, conventions.dateOrder))
    return date && { value: date.date, isAmbiguous: date.isAmbiguous }
  }
  const number = parseQuantity(text, conventions)
  if (type === 'string') {
    const key = (choice: string | number): string => compactText(String(choice)) || String(choice)
    const value = choices ? choices.find((choice) => key(choice) === key(text)) : text
    return value ? { value, amount: number?.amount, isAmbiguous: false } : undefined
  }
  if (!number || (type === 'integer' && !Number.isSafeInteger(number.amount))) return undefined
  if (!Number.isFinite(number.amount) || (choices && !choices.includes(number.amount))) return undefined
  return { value: number.amount, amount: number.amount, isAmbiguous: number.isAmbiguous }
}

/** Parses a number that may be followed by a unit, as in "30 Meter". */
export function parseQuantity(text: string, { decimalSeparator }: Conventions): ParsedNumber | undefined {
  if (!/\d/.test(text)) return undefined
  return parseNumber(text, decimalSeparator) ?? parseNumber(text.replace(/(?<=\d) ?[^\d\s]+$/u, ''), decimalSeparator)
}

/** Parses `text`, or else the one value in it that `parse` accepts, as in "Monday, 8 January 2024 17:55". */
function parseOnlyValue<Value>(text: string, parse: (part: string) => Value | undefined): Value | undefined {
  if (!/\d/.test(text)) return undefined
  const whole = parse(text)
  if (whole) return whole
  const words = text.split(' ')
  const values = findValues(words).flatMap(({ from, to }) => parse(words.slice(from, to).join(' ')) ?? [])
  return values.length === 1 ? values[0] : undefined
}
