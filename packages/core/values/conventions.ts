import { getDecimalSeparator, isDayFirst } from './locale.ts'
import { type DateOrder, parseDate } from './parse-date.ts'
import { type DecimalSeparator, toNumberLiteral } from './parse-number.ts'

/** How a document writes numbers and dates. A property is undefined if the evidence is absent or mixed. */
export type Conventions = { decimalSeparator?: DecimalSeparator; dateOrder?: DateOrder; language?: string }

const MIN_AGREEMENT = 0.8
const NUMBER = /(?<![\d.,])(\p{Sc} ?)?(\d+(?:[.,]\d+)+)( ?\p{Sc})?/gu
const NUMERIC_DATE = /(?<![\w./-])(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)(?![\w/-]|\.\d)/g

/**
 * Infers the conventions from the unambiguous numbers and dates in `texts`. Without such evidence they are those of
 * `language`, an ISO 639-3 code, which is undefined for English.
 */
export function inferConventions(texts: readonly string[], language?: string): Conventions {
  const text = texts.join('\n')
  const decimalSeparator = inferDecimalSeparator(text, language ? getDecimalSeparator(language) : undefined)
  const dateOrders = [...text.matchAll(NUMERIC_DATE)].flatMap(([date, first, , second]): DateOrder[] => {
    if (!parseDate(date)) return []
    return Number(first) > 12 ? ['day-first'] : Number(second) > 12 ? ['month-first'] : []
  })
  // The locales that use a decimal comma do not write the month first.
  const defaultOrder = decimalSeparator === ',' || (language && isDayFirst(language)) ? 'day-first' : undefined
  return {
    ...(language && { language }),
    decimalSeparator,
    dateOrder: dateOrders.length > 0 ? findConsensus(dateOrders) : defaultOrder,
  }
}

function inferDecimalSeparator(text: string, fallback?: DecimalSeparator): DecimalSeparator | undefined {
  const [strongVotes, weakVotes]: [DecimalSeparator[], DecimalSeparator[]] = [[], []]
  for (const [, currencyBefore, digits = '', currencyAfter] of text.matchAll(NUMBER)) {
    const separators = (['.', ','] as const).filter((separator) => toNumberLiteral(digits, separator))
    if (separators.length !== 1) continue
    // Without a currency or digit grouping, "10.25" may be a section number or a time.
    if (currencyBefore || currencyAfter || /\D\d{3}\D/.test(digits)) strongVotes.push(separators[0]!)
    else if (/^\d+\D\d\d$/.test(digits)) weakVotes.push(separators[0]!)
  }
  if (strongVotes.length > 0) return findConsensus(strongVotes)
  return weakVotes.length > 1 ? findConsensus(weakVotes) : fallback && findConsensus([...weakVotes, fallback])
}

function findConsensus<Vote>(votes: readonly Vote[]): Vote | undefined {
  const groups = Map.groupBy(votes, (vote) => vote)
  return groups.values().find((group) => group.length >= MIN_AGREEMENT * votes.length)?.[0]
}
