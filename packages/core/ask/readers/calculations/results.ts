// The results of calculations, for every reader that proposes them.

import { uniq } from 'es-toolkit'
import { SCALE_PATTERN } from '../../../english/lexicon.ts'
import type { Evaluation } from '../../../values/evaluate-expression.ts'
import { parseNumber } from '../../../values/parse-number.ts'
import type { ParsedValue } from '../../../values/parse-value.ts'

/** `operands` is the currency of any operand, and the scale word that they all have. */
export type ResultUnit = 'operands' | 'percent' | 'none'

/** Such as " million" in "$2.5 million". */
export const SCALE_SUFFIX = new RegExp(String.raw`(?<=\d\)?) ?${SCALE_PATTERN}(?!\p{L})`, 'iu')

const MIN_DECIMALS = 2
const SIGNIFICANT_DIGITS = 3
const DAY_MILLISECONDS = 86_400_000

/** Rounds the result, and adds its sign and unit. */
export function formatResult(
  { result, literals }: Evaluation,
  operands: readonly { text: string }[],
  unit: ResultUnit,
): string {
  const texts = unit === 'operands' ? operands.map(({ text }) => text) : []
  const currency = texts.map((text) => parseNumber(text)?.currency).find(Boolean)
  const decimals = Math.max(
    MIN_DECIMALS,
    SIGNIFICANT_DIGITS - 1 - result.e,
    ...literals.map(({ value }) => value.decimalPlaces()),
  )
  const rounded = result.abs().toDecimalPlaces(decimals)
  const scale = findCommonScale(texts) ?? ''
  const digits = currency && !scale && rounded.decimalPlaces() === 1 ? rounded.toFixed(MIN_DECIMALS) : rounded.toFixed()
  const prefix = `${result.lt(0) ? '-' : ''}${currency?.replace(/\p{L}$/u, '$& ') ?? ''}`
  return `${prefix}${digits}${unit === 'percent' ? '%' : scale}`
}

/** The scale suffix that all `texts` have, which is empty if none has one. Undefined if they differ. */
export function findCommonScale(texts: readonly string[]): string | undefined {
  const scales = uniq(texts.map((text) => SCALE_SUFFIX.exec(text)?.[0] ?? ''))
  return scales.length === 1 ? scales[0] : undefined
}

/** Undefined unless `values` are two unambiguous dates. */
export function countDays(values: readonly (ParsedValue | undefined)[]): number | undefined {
  const times = values.map((value) =>
    value?.type === 'date' && !value.isAmbiguous ? Date.parse(value.date) : Number.NaN,
  )
  const days = Math.abs(times[1]! - times[0]!) / DAY_MILLISECONDS
  return values.length === 2 && !Number.isNaN(days) ? days : undefined
}
