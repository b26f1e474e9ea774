import { once, range } from 'es-toolkit'
import { MONTH_ABBREVIATIONS } from '../english/lexicon.ts'
import { tokenize } from '../text/terms.ts'
import { type DateOrder, type ParsedDate, parseDate } from './parse-date.ts'

const LOCALES = ['en', 'de', 'de-AT', 'fr', 'es', 'it', 'nl', 'pt', 'sv', 'da', 'pl', 'ro', 'tr', 'ru']
// The day may have an ordinal suffix, and a preposition may precede the month and the year: "1er mai", "1 de mayo de".
const DAY_MONTH_YEAR = /^(\d\d?)(?:\.|er|º|°)?[ /-]?(?:de )?(\p{L}{3,})\.?,?[ /-]?(?:del? )?(\d{4}|\d\d)$/iu

const getMonthIndexes = once(() => {
  const entries = LOCALES.flatMap((locale) =>
    (['long', 'short'] as const).flatMap((month) => {
      // With a day, the month is in the grammatical case that dates use.
      const format = new Intl.DateTimeFormat(locale, { day: 'numeric', month, timeZone: 'UTC' })
      return range(12).map((index) => {
        const name = format.formatToParts(Date.UTC(2000, index)).find(({ type }) => type === 'month')!.value
        return [tokenize(name).join(''), index] as const
      })
    }),
  )
  return new Map(entries)
})

/** As `parseDate`, and also with the month names of other languages: "3. März 2024". */
export function parseLocalizedDate(text: string, order?: DateOrder): ParsedDate | undefined {
  const [, day, name, year] = DAY_MONTH_YEAR.exec(text) ?? []
  const monthIndex = name ? getMonthIndexes().get(tokenize(name).join('')) : undefined
  return parseDate(monthIndex === undefined ? text : `${day} ${MONTH_ABBREVIATIONS[monthIndex]} ${year}`, order)
}
