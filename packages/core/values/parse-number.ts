import {
  AMOUNT_SCALE_PATTERN,
  CREDIT_PATTERN,
  CURRENCY_NAME_PATTERN,
  DEBIT_PATTERN,
  PERCENT_PATTERN,
  SCALE_EXPONENTS,
  SCALE_PATTERN,
} from '../english/lexicon.ts'

export type DecimalSeparator = '.' | ','

export type ParsedNumber = {
  /** An amount has a currency, two decimals, a credit or debit suffix, or a scale such as "million". */
  type: 'amount' | 'percentage' | 'number'
  /** Signed and scaled. If `isAmbiguous`, the point is taken as the decimal separator. */
  amount: number
  /** The printed symbol or ISO 4217 code. */
  currency?: string
  isAmbiguous: boolean
}

// The currencies whose users agree on the decimal separator. The euro's and the Canadian dollar's do not.
const POINT_CURRENCIES = 'US$ A$ AU$ NZ$ HK$ S$ MX$ £ ¥ ₹ ₩ USD GBP AUD NZD HKD SGD MXN CHF JPY CNY RMB INR KRW'
const COMMA_CURRENCIES = 'R$ ₽ ₺ ₫ ₴ zł Kč kr Rp BRL ARS CLP COP RUB TRY VND UAH PLN CZK HUF RON SEK NOK DKK IDR'
const CURRENCY_SEPARATORS = new Map<string, DecimalSeparator>([
  ...POINT_CURRENCIES.split(' ').map((currency) => [currency, '.'] as const),
  ...COMMA_CURRENCIES.split(' ').map((currency) => [currency, ','] as const),
])
const CURRENCY_CODES = ['EUR', 'CAD', 'ZAR', ...CURRENCY_SEPARATORS.keys()].filter((code) => /^\p{L}+$/u.test(code))
const CURRENCY_CODE_PATTERN = CURRENCY_CODES.join('|')
/** A currency's symbol or code, without word boundaries. */
export const CURRENCY_PATTERN = String.raw`(?:US|[A-Z])?\p{Sc}|${CURRENCY_CODE_PATTERN}`

const CURRENCY = new RegExp(String.raw`[A-Z]{0,2}\p{Sc}|(?<!\p{L})(?:${CURRENCY_CODE_PATTERN})(?!\p{L})`, 'gu')
// Indicates an amount, but is not reported as its currency.
const CURRENCY_WORD = createWordPattern(
  String.raw`${CURRENCY_NAME_PATTERN}|Rs\.?|usd|eur|gbp|chf|jpy|cad|aud|inr|cny|rmb`,
)
const SCALE = new RegExp(String.raw`^\W*(${SCALE_PATTERN})(?!\p{L})`, 'iu')
const AMOUNT_SCALE = createWordPattern(AMOUNT_SCALE_PATTERN)
const PERCENT = new RegExp(PERCENT_PATTERN, 'i')
const CREDIT = createWordPattern(CREDIT_PATTERN)
const CREDIT_OR_DEBIT = createWordPattern(`${CREDIT_PATTERN}|${DEBIT_PATTERN}`)

// Digits are grouped by a comma, a point, an apostrophe or a space.
const NUMBER = /^(\D*?)(\d{1,3}(?:\s\d{3})+(?:[.,]\d+)?|\d(?:[\d,.'’]*\d)?|(?<![\p{L}.])\.\d+)(\D*)$/u
const FOOTNOTE_MARKERS = /(?<=\d\D*)(?:\(\d\)[, ]*)+$/
// "500,-", "500.–" and "500/-" denote a whole amount, not a negative one.
const TRAILING_MINUS = /(?<![.,/][-−–]?)[-−–](?:$| ?\p{Sc}| [A-Z]{3})/u
const HYPHEN_VARIANTS = /[\u2010-\u2012\uFE63\uFF0D]/g
const MAX_LENGTH = 80

/** Parses a `text` that is one number with its sign and units. `separator` is the document's decimal separator. */
export function parseNumber(text: string, separator?: DecimalSeparator): ParsedNumber | undefined {
  if (text.length > MAX_LENGTH) return undefined
  const [, prefix = '', digits, suffix = ''] =
    NUMBER.exec(text.replace(FOOTNOTE_MARKERS, '').replace(HYPHEN_VARIANTS, '-').trim()) ?? []
  if (digits === undefined) return undefined
  const units = `${prefix} ${suffix.replace(SCALE, '').replace(CREDIT_OR_DEBIT, '').replace(PERCENT, '')}`
  if (/\p{L}/u.test(units.replace(CURRENCY, '').replace(CURRENCY_WORD, ''))) return undefined

  const currency = units.match(CURRENCY)?.[0]
  const currencySeparator = prefix.includes('$') && currency === '$' ? '.' : CURRENCY_SEPARATORS.get(currency ?? '')
  const decimal = resolveDecimal(digits, [separator, currencySeparator])
  if (!decimal) return undefined

  const isNegative =
    /[-−]|–(?! )/.test(prefix) ||
    TRAILING_MINUS.test(suffix) ||
    CREDIT.test(suffix) ||
    (prefix.includes('(') && suffix.includes(')'))
  const exponent = SCALE_EXPONENTS[SCALE.exec(suffix)?.[1]?.toLowerCase() ?? ''] ?? 0
  const magnitude = Number(`${decimal.literal}e${exponent}`)
  const isAmount =
    currency !== undefined ||
    CURRENCY_WORD.test(units) ||
    /\d[.,]\d\d$/.test(digits) ||
    AMOUNT_SCALE.test(suffix) ||
    CREDIT_OR_DEBIT.test(suffix)
  return {
    type: PERCENT.test(suffix) ? 'percentage' : isAmount ? 'amount' : 'number',
    amount: isNegative && magnitude > 0 ? -magnitude : magnitude,
    ...(currency && { currency }),
    isAmbiguous: decimal.isAmbiguous,
  }
}

/** `digits` as a JavaScript number literal, or undefined if its grouping is invalid with that decimal `separator`. */
export function toNumberLiteral(digits: string, separator: DecimalSeparator): string | undefined {
  const ungrouped = digits.replace(/['’\s]/g, '')
  if (separator === ',') {
    const isValid = /^(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?$/.test(ungrouped)
    return isValid ? ungrouped.replaceAll('.', '').replace(',', '.') : undefined
  }
  // Indian grouping has two digits in all but the last group.
  return /^(\d*|[1-9]\d{0,2}(,\d\d\d?)*,\d{3})(\.\d+)?$/.test(ungrouped) ? ungrouped.replaceAll(',', '') : undefined
}

/** Only a number such as "1,234" or "1.234" is valid with both separators; the `conventions` then select one. */
function resolveDecimal(
  digits: string,
  conventions: readonly (DecimalSeparator | undefined)[],
): { literal: string; isAmbiguous: boolean } | undefined {
  const [withPoint, withComma] = [toNumberLiteral(digits, '.'), toNumberLiteral(digits, ',')]
  if (!withPoint || !withComma || withPoint === withComma) {
    const literal = withPoint ?? withComma
    return literal ? { literal, isAmbiguous: false } : undefined
  }
  const literals = conventions.flatMap((separator) => (separator ? [separator === '.' ? withPoint : withComma] : []))
  // If the document and the currency disagree, the integer is more probable: an amount seldom has three decimals.
  const literal = literals.find((candidate) => !candidate.includes('.')) ?? literals[0]
  return { literal: literal ?? withPoint, isAmbiguous: !literal }
}

function createWordPattern(source: string): RegExp {
  return new RegExp(String.raw`(?<!\p{L})(?:${source})(?!\p{L})`, 'iu')
}
