import { uniq } from 'es-toolkit'
import { MONTH_ABBREVIATIONS, MONTH_PATTERN } from '../english/lexicon.ts'
import { extractTerms } from '../text/terms.ts'
import { findEntities } from '../values/entities.ts'
import { parseDate } from '../values/parse-date.ts'

const MONTH = new RegExp(MONTH_PATTERN, 'i')
// Much cheaper than `findEntities`, and most passages fail it.
const POSSIBLE_DATE = new RegExp(String.raw`\d[/.-]\d\d?[/.-]\d|\b${MONTH_PATTERN}[ ,-]*\d`, 'i')

/** `extractTerms`, with one form for 1,200 and 1200.00. */
export function extractWordTerms(text: string): string[] {
  return extractTerms(text).map((term) => (term.endsWith('.00') ? term.replace(/^(\d+)\.00$/, '$1') : term))
}

/** Each date in `text` as `2020-03-01`, and as the parts by which a question may name it: `2020-03`, `--03-01`, `2020`. */
export function extractDateTerms(text: string): string[] {
  if (!POSSIBLE_DATE.test(text)) return []
  const words = text.split(' ')
  return findEntities(words)
    .filter(({ kind }) => kind === 'date')
    .flatMap(({ from, to }) => parseDateTerms(words.slice(from, to).join(' ')))
    .flatMap((date) => (date.length === 10 ? [date, date.slice(0, 7), `-${date.slice(4)}`, date.slice(0, 4)] : [date]))
}

/** The term of a complete or partial date. One whose day and month can be swapped has two. */
export function parseDateTerms(text: string): string[] {
  const dates = (['month-first', 'day-first'] as const).flatMap((order) => parseDate(text, order)?.date ?? [])
  const monthName = MONTH.exec(text)?.[0].slice(0, 3).toLowerCase()
  const number = /\d+/.exec(text)?.[0]
  if (dates.length > 0 || !monthName || !number) return uniq(dates)
  const month = String(MONTH_ABBREVIATIONS.indexOf(monthName) + 1).padStart(2, '0')
  return [number.length === 4 ? `${number}-${month}` : `--${month}-${number.padStart(2, '0')}`]
}

export function extractIndexTerms(text: string): string[] {
  return [...extractWordTerms(text), ...extractDateTerms(text)]
}
