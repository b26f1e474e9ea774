import { memoize } from 'es-toolkit'
import { SCALE_EXPONENTS } from '../english/lexicon.ts'
import type { DecimalSeparator } from './parse-number.ts'

const CURRENCIES = ['EUR', 'GBP', 'CHF', 'RUB', 'BRL', 'PLN', 'UAH']
// One count for each plural category.
const COUNTS = [1, 2, 5]
const SCALE_WORDS = ['thousand', 'million', 'billion', 'trillion']
// "г." and "года" follow a Russian year.
const YEAR_SUFFIX = /(?<=\d{4}) ?(?:г|года?|р|року|r)\.?$/u

/** `language` is an ISO 639-3 code. Undefined if ICU has no data for it. */
export function getDecimalSeparator(language: string): DecimalSeparator | undefined {
  return hasLocaleData(language) ? (/[.,]/.exec((1.5).toLocaleString(language))?.[0] as DecimalSeparator) : undefined
}

export function isDayFirst(language: string): boolean {
  return hasLocaleData(language) && new Intl.DateTimeFormat(language).formatToParts(0)[0]?.type === 'day'
}

/** Replaces the scale words and currency names of `language` with those that the parsers know: "2 Mio. Euro". */
export function translateUnits(text: string, language: string): string {
  const units = getUnits(language)
  const translate = (word: string): string => units.get(word.toLowerCase().replace('.', '')) ?? word
  return text.replace(YEAR_SUFFIX, '').replace(/\p{L}+\.?/gu, translate)
}

const getUnits = memoize((language: string): Map<string, string> => {
  if (!hasLocaleData(language)) return new Map()
  const getNames = (options: Intl.NumberFormatOptions, scale: number): string[] =>
    COUNTS.flatMap((count) => new Intl.NumberFormat(language, options).formatToParts(count * scale))
      .filter(({ type }) => type === 'compact' || type === 'currency')
      .map(({ value }) => value.toLowerCase().replace('.', ''))
  const scales = SCALE_WORDS.flatMap((word) =>
    (['short', 'long'] as const)
      .flatMap((compactDisplay) => getNames({ notation: 'compact', compactDisplay }, 10 ** SCALE_EXPONENTS[word]!))
      .filter((name) => !name.includes(' '))
      .map((name) => [name, word] as const),
  )
  // Of "российских рублей", documents print only the noun or its abbreviation. "Pound" and "franc" need their adjective.
  const currencies = CURRENCIES.flatMap((currency) =>
    getNames({ style: 'currency', currency, currencyDisplay: 'name', maximumFractionDigits: 0 }, 1)
      .flatMap((name) => (currency === 'RUB' ? [name.split(' ').at(-1)!, 'руб'] : name))
      .map((name) => [name, currency] as const),
  )
  return new Map([...scales, ...currencies])
})

// For an unknown language, `Intl` would use the machine's locale.
function hasLocaleData(language: string): boolean {
  return language !== 'und' && Intl.NumberFormat.supportedLocalesOf(language).length > 0
}
