import { uniq } from 'es-toolkit'
import { MONTH_ABBREVIATIONS, MONTH_PATTERN } from '../english/lexicon.ts'
import { getEntityKind } from './entities.ts'

export type DateOrder = 'month-first' | 'day-first'

export type ParsedDate = {
  type: 'date'
  /** ISO 8601. Month first if `isAmbiguous`. */
  date: string
  isAmbiguous: boolean
}

// The pivot of POSIX strptime's %y: 69 is 1969 and 68 is 2068.
const CENTURY_PIVOT = 69
const MONTH = new RegExp(MONTH_PATTERN, 'i')
// A section or version number, such as 1.2.10.
const DOTTED_NUMBER = /(?<!\d)(\d\.\d\d?|\d\d\.\d)\.\d\d(?!\d)/

/** Parses a complete date. `order` applies only if both orders give a valid date. */
export function parseDate(text: string, order?: DateOrder): ParsedDate | undefined {
  if (getEntityKind(text) !== 'date' || DOTTED_NUMBER.test(text)) return undefined
  const [first = '', second = '', third = ''] = text.match(/\d+/g) ?? []
  const monthName = MONTH.exec(text)?.[0].slice(0, 3).toLowerCase()
  const interpretations = monthName
    ? [toIsoDate(second, String(MONTH_ABBREVIATIONS.indexOf(monthName) + 1), first)]
    : first.length === 4
      ? [toIsoDate(first, second, third)]
      : [toIsoDate(third, first, second), toIsoDate(third, second, first)]
  const dates = uniq(interpretations.filter((date) => date !== undefined))
  if (dates.length === 0) return undefined
  return { type: 'date', date: dates.at(order === 'day-first' ? -1 : 0)!, isAmbiguous: dates.length > 1 && !order }
}

function toIsoDate(year: string, month: string, day: string): string | undefined {
  const fullYear = year.length === 2 ? `${Number(year) < CENTURY_PIVOT ? 20 : 19}${year}` : year
  const date = `${fullYear}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`
  return fullYear.length === 4 && new Date(date).toJSON()?.startsWith(date) ? date : undefined
}
