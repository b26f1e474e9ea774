import { range, unzip } from 'es-toolkit'
import { parseField } from '../catalogue/field.ts'
import type { SERIES } from '../catalogue/tables.ts'
import { splitList } from '../catalogue/words.ts'
import { addFact, type Draft, drawUniqueValue } from '../draft.ts'
import { createPlainValue, type Value } from '../values.ts'
import { fillTemplate, uncapitalise } from '../wording.ts'
import { writeHeading } from './headings.ts'
import { writeParagraph } from './prose.ts'
import { writeTable } from './table.ts'

type Series = (typeof SERIES)[number]
type Figures = { names: string[]; years: number[]; values: Value[][]; unit: string }

// "$" is what is measured, and "%" the year.
const QUESTIONS = splitList(`What was the $ in %?; What is the $ for %?; How much was $ in %?; $ %; % $;
  In %, what was the $?; What was the amount of $ in %?; What figure is reported for $ in fiscal %?`)
const UNLABELLED = parseField('amount = *Figure')

/** Figures by year, as a numbered table or in sentences. Some questions name a row or a year that isn't there. */
export function writeSeries(draft: Draft, series: Series, tableNumber: number | undefined): void {
  const { random } = draft
  const [missingName, ...names] = random.sample(series.rows, random.integer(5, tableNumber ? 10 : 5))
  const latest = new Date(draft.conventions.today).getUTCFullYear() - 1
  const years = range(tableNumber ? random.integer(2, 5) : 2).map((back) => latest - back)
  const unit = series.money ? random.pick(['', 'thousand', 'million']) : ''
  const pattern = random.pick(['^,### / ^#,### / ^##', '^#.# / ^##.# / ^,###.#'].slice(0, series.money ? 2 : 1))
  const sign = series.money && random.bernoulli(0.5) ? '$' : ''
  const values = names.map(() =>
    years.map(() => {
      const text = sign + drawUniqueValue(draft, pattern).text
      return { text, answers: unit ? [text, `${text} ${unit}`] : [text] }
    }),
  )
  const figures = { names, years, values, unit }
  writeHeading(draft, tableNumber ? `Table ${tableNumber}. ${series.caption}` : series.caption)
  const pages = tableNumber ? writeSeriesTable(draft, figures) : writeSeriesProse(draft, figures)
  for (const row of random.sample(range(names.length), 4)) {
    const name = random.bernoulli(0.13) ? missingName! : names[row]!
    const year = random.bernoulli(0.15) ? random.pick([latest + 1, latest - years.length]) : random.pick(years)
    const value = values[names.indexOf(name)]?.[years.indexOf(year)]
    const fact = Object.assign(addFact(draft, UNLABELLED, value), { page: pages[row] })
    const measured = series.measure ? `${series.measure} for ${name}` : uncapitalise(name)
    const question = fillTemplate(random.pick(QUESTIONS).replace('%', String(year)), measured)
    const source = tableNumber && random.bernoulli(0.2) ? `According to Table ${tableNumber}: ` : ''
    draft.topics.push({ fact, question: source + question })
  }
  if (series.measure && tableNumber && random.bernoulli(0.5)) {
    const fact = Object.assign(addFact(draft, UNLABELLED, createPlainValue(names.join(', '))), { page: pages[0] })
    const kind = series.caption.match(/by (\w+)/)![1]
    draft.topics.push({ fact, items: names, question: `For which ${kind}s is the ${series.measure} given?` })
  }
}

function writeSeriesTable(draft: Draft, { names, years, values, unit }: Figures): number[] {
  const { random } = draft
  const prefix = random.pick(['', '', 'FY ', 'Fiscal ', 'Dec. 31, '])
  const rising = random.bernoulli(0.3)
  const orderCells = (cells: string[]): string[] => (rising ? cells.toReversed() : cells)
  const table = [
    [unit && `(in ${unit}s)`, ...orderCells(years.map((year) => prefix + year))],
    ...names.map((name, row) => [name, ...orderCells(values[row]!.map(({ text }) => text))]),
  ]
  if (names.length > 5 || draft.sheet.y > 500 || random.bernoulli(0.6)) return writeTable(draft, table)
  const [page] = writeTable(draft, unzip(table))
  return names.map(() => page!)
}

function writeSeriesProse(draft: Draft, { names, years: [now, before], values }: Figures): number[] {
  return names.map((name, row) => {
    const [latest, earlier] = values[row]!.map(({ answers }) => answers.at(-1))
    const sentence = draft.random.pick([
      `${name} came to ${latest} in ${now}, compared with ${earlier} in ${before}.`,
      `${name} stood at ${latest} and ${earlier} in ${now} and ${before}, respectively.`,
      `${name} moved from ${earlier} in ${before} to ${latest} in ${now}.`,
    ])
    writeParagraph(draft, [sentence])
    return draft.sheet.pages.length
  })
}
