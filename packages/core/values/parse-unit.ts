import { minBy } from 'es-toolkit'
import { CURRENCY_PATTERN } from './parse-number.ts'

/** `currency` is a printed symbol or ISO 4217 code. */
export type Unit = { scale?: number; currency?: string }

// In English, German, French, Spanish, Italian, Portuguese and Dutch. `short` counts only beside a currency.
const SCALES = [
  {
    scale: 1e3,
    word: String.raw`thousands?|tausend|tsd\.?|milliers|miles(?= de)|migliaia|milhares|duizenden`,
    short: 'k|t',
  },
  { scale: 1e9, word: String.raw`billions?|bn|milliarden|milliards|mrd\.?|miliardi`, short: 'b' },
  {
    scale: 1e6,
    word: String.raw`millions?|millionen|mio\.?|mln\.?|millones|milioni|milhões|miljoenen`,
    short: 'm|mm|mn',
  },
  { scale: 1e5, word: 'lakhs?', short: 'lacs?' },
  { scale: 1e7, word: 'crores?', short: 'cr' },
]
const CURRENCY_NAMES = { dollars: '$', euro: '€', euros: '€', sterling: '£', yen: '¥' }
// Codes are case-sensitive, or "mars" would be millions of ARS.
const CURRENCY = `(?-i:${CURRENCY_PATTERN})|${Object.keys(CURRENCY_NAMES).join('|')}`
const THOUSANDS = String.raw`(?<![\d.,] ?)['’]?000(?:['’]?s)?(?![.,]?\d)|x ?1[,.]?000(?![.,]?\d)`

// A scale word after a number, as in "rose by $5 million", belongs to that number.
const SCALE_PATTERNS = SCALES.map(({ scale, word, short }) => {
  const sources = [
    `(?:^|[(\\[,]|(?<!\\p{L})(?:in|en|em) |(?:${CURRENCY})['’]?) ?(?:${word})(?!\\p{L})`,
    `(?<![\\p{L}\\d])(?:(?:${CURRENCY})[ '’]?(?:${short})|(?:${short}) ?(?:${CURRENCY}))(?![\\p{L}\\d])`,
    ...(scale === 1e3 ? [THOUSANDS] : []),
  ]
  return { scale, pattern: new RegExp(sources.join('|'), 'iu') }
})
const CURRENCY_IN_TEXT = new RegExp(`(?<!\\p{L})[kTmM]?(${CURRENCY_PATTERN})(?:m|k|bn)?(?!\\p{L}| ?(?!000)\\d)`, 'u')
const CURRENCY_NAME = new RegExp(
  `\\b(?:in|of|de|d['’]|pounds) ?(?:U\\.?S\\.? )?(${Object.keys(CURRENCY_NAMES).join('|')})\\b`,
  'i',
)

/** The unit that a table's caption or heading states, as in "in millions of dollars", "£000" or "(EUR m)". */
export function parseUnit(text: string): Unit {
  const matches = SCALE_PATTERNS.map(({ scale, pattern }) => ({ scale, index: text.search(pattern) }))
  // Of several scales, the later ones are exceptions: "in millions, except shares in thousands".
  const scale = minBy(
    matches.filter(({ index }) => index >= 0),
    ({ index }) => index,
  )?.scale
  const name = CURRENCY_NAME.exec(text)?.[1]?.toLowerCase() as keyof typeof CURRENCY_NAMES | undefined
  const currency = CURRENCY_IN_TEXT.exec(text)?.[1] ?? (name && CURRENCY_NAMES[name])
  return { ...(scale && { scale }), ...(currency && { currency }) }
}
