import { minBy, range } from 'es-toolkit'
import { type Field, getSpanText, getSpanWords, type NumberedPage, overlaps, type Span } from '../../../page.ts'
import { findEnclosingSentence } from '../../../text/sentences.ts'
import type { Conventions } from '../../../values/conventions.ts'
import { findEntities, YEAR } from '../../../values/entities.ts'
import { type ParsedValue, parseValue } from '../../../values/parse-value.ts'
import { locateSpan } from '../../candidate.ts'
import { findYearHeader, joinHeaders } from '../table-headers.ts'
import { findNearbyLabels } from './nearby-labels.ts'
import { SCALE_SUFFIX } from './results.ts'

/** In a sentence, `row` is the words before the value, `column` those after it, and `context` the whole sentence. */
export type Labels<Label> = { row: Label; column: Label; context: Label }

/** A number or a date on a page, with the words that say what it is. */
export type Operand = ReturnType<typeof locateSpan> & {
  value: ParsedValue
  /** The signed number as printed, without its scale word. 0 for a date. */
  figure: number
  labels: Labels<string>
  /** Alternatives to `labels.row`. */
  nearbyLabels: string[]
  /** The number of values after it in its row. */
  indexFromEnd: number
  /** Whether it is the product of two other values of its row, as a line item's amount is, or one of those factors. */
  role?: 'product' | 'factor'
  /** The index of the first word of its table row or its sentence. */
  rowKey: number
  /** Equal for the values of one column. */
  columnKey?: string
  sectionKey?: number
  year?: number
  isInProse: boolean
}

type Value = Pick<Operand, 'page' | 'span' | 'text' | 'value' | 'figure'>

const MAX_WORDS_BEFORE = 12
const MAX_WORDS_AFTER = 5
const MAX_VALUE_WORDS = 6
const MAX_DATE_WORDS = 5
const MAX_LINE_ITEM_VALUES = 8
// A printed amount is rounded to cents.
const PRODUCT_TOLERANCE = 0.011

/** The page's numbers and dates, in reading order. */
export function listOperands(page: NumberedPage, conventions: Conventions): Operand[] {
  const fieldsByWord = new Map<number, Field>()
  for (const field of page.fields)
    for (let index = field.value.from; index < field.value.to; index++) fieldsByWord.set(index, field)
  return page.blocks.flatMap((block) => {
    const isInProse = block.kind === 'prose'
    const segments = isInProse ? [block] : page.cells.filter(({ from }) => from >= block.from && from < block.to)
    const values = segments.flatMap((segment) => findValues(page, segment, conventions))
    const rows = Map.groupBy(values, ({ span }) => findEnclosingSentence(page, span).from)
    return Array.from(rows, ([rowKey, rowValues]) => {
      const [product, ...factors] = isInProse ? [] : findProduct(rowValues)
      return rowValues.map((value, index): Operand => {
        const indexFromEnd = rowValues.length - 1 - index
        const field = fieldsByWord.get(value.span.from)
        const isField = field !== undefined && (!isInProse || field.value.to - field.value.from <= MAX_VALUE_WORDS)
        return {
          ...value,
          rowKey,
          isInProse,
          indexFromEnd,
          nearbyLabels: findNearbyLabels(page, value.span),
          role: value === product ? 'product' : factors.includes(value) ? 'factor' : undefined,
          // For a column without a header.
          columnKey: isField || !isInProse ? `block ${block.from} ${indexFromEnd}` : undefined,
          ...(isField ? describeField(value, field) : describeText(value, rowValues)),
        }
      })
    }).flat()
  })
}

/** The last of a row's `values` that is the product of two earlier ones, then those two. Empty if there is none. */
function findProduct(values: readonly Value[]): Value[] {
  const numbers = values.filter(({ figure }) => figure > 0).slice(-MAX_LINE_ITEM_VALUES)
  const triples = numbers.flatMap((product, end) =>
    numbers.slice(0, end).flatMap((second, index) => numbers.slice(0, index).map((first) => [product, first, second])),
  )
  const isProduct = ([product, first, second]: Value[]): boolean =>
    Math.abs(first!.figure * second!.figure - product!.figure) < PRODUCT_TOLERANCE
  return triples.findLast(isProduct) ?? []
}

/** The whole `segment` if it is one value, otherwise each value in it other than a year or a code. */
function findValues(page: NumberedPage, segment: Span, conventions: Conventions): Value[] {
  const parseSpan = (span: Span): Value[] => {
    const located = locateSpan(page, span)
    const value = parseValue(located.text, conventions)
    if (!value) return []
    const unscaled = parseValue(located.text.replace(SCALE_SUFFIX, ''), conventions) ?? value
    return [{ ...located, value, figure: unscaled.type === 'date' ? 0 : unscaled.amount }]
  }
  const words = getSpanWords(page, segment)
  if (!words.some((word) => /\d/.test(word))) return []
  const whole = words.length <= MAX_VALUE_WORDS ? parseSpan(segment) : []
  if (whole.length > 0) return whole
  // `findEntities` knows only English dates. A date in words ends with its year.
  const dates = (conventions.language ? words : []).flatMap((word, index) => {
    const to = segment.from + index + 1
    const starts = /^\d{4}\W?$/.test(word) ? range(Math.max(segment.from, to - MAX_DATE_WORDS), to - 2) : []
    const values = starts.flatMap((from) => (/^\d/.test(page.words[from]!.text) ? parseSpan({ from, to }) : []))
    return values.find(({ value }) => value.type === 'date') ?? []
  })
  const others = findEntities(words)
    .filter(({ kind }) => kind !== 'year' && kind !== 'code')
    .flatMap(({ kind, from, to }) => {
      // A duration's value is its figure, as in "thirty (30) days".
      const offset = kind === 'duration' ? words.slice(from, to).findIndex((word) => /\d/.test(word)) : 0
      const start = segment.from + from + Math.max(0, offset)
      const values = parseSpan({ from: start, to: kind === 'duration' ? start + 1 : segment.from + to })
      return values.filter(({ figure }) => kind !== 'duration' || figure > 0)
    })
    .filter(({ span }) => !dates.some((date) => overlaps(date.span, span)))
  return [...dates, ...others].sort((a, b) => a.span.from - b.span.from)
}

function describeField(
  { page, span }: Value,
  { left, above, section, rowLabel, inheritedHeader }: Field,
): Pick<Operand, 'labels' | 'columnKey' | 'sectionKey' | 'year'> {
  const [row, heading] = [left ? [left] : [], section ? [section] : []]
  const lineWords = getSpanWords(page, findEnclosingSentence(page, span)).filter((word) => /\p{L}/u.test(word))
  const yearSpan = findYearHeader(page, [...heading, ...row, ...above])
  return {
    labels: {
      row: joinHeaders(page, rowLabel ?? row),
      column: inheritedHeader ?? joinHeaders(page, above),
      context: `${joinHeaders(page, heading)} ${lineWords.join(' ')}`,
    },
    ...(above.length > 0 && { columnKey: `header ${above.at(-1)!.from}` }),
    sectionKey: section?.from,
    year: yearSpan && parseYear(getSpanText(page.words, yearSpan)),
  }
}

function describeText(value: Value, neighbours: readonly Value[]): Pick<Operand, 'labels' | 'year'> {
  const { page, span } = value
  const sentence = findEnclosingSentence(page, span)
  const series = neighbours.filter((other) => other.value.type === value.value.type)
  const years = getSpanWords(page, sentence).flatMap((word, offset) =>
    /\d[.,]\d/.test(word) ? [] : (word.match(YEAR) ?? []).map((year) => ({ year, index: sentence.from + offset })),
  )
  // As in "was $5 and $4 in 2019 and 2018, respectively".
  const year =
    series.length % years.length === 0
      ? years[series.indexOf(value) % years.length]
      : minBy(years, ({ index }) => Math.abs(index - span.to))
  const before = { from: Math.max(sentence.from, span.from - MAX_WORDS_BEFORE), to: span.from }
  const after = { from: span.to, to: Math.min(sentence.to, span.to + MAX_WORDS_AFTER) }
  const [row, column, context] = [before, after, sentence].map((part) => getSpanText(page.words, part))
  return { labels: { row: row!, column: column!, context: context! }, year: year && Number(year.year) }
}

/** `word` has a four-digit year, or is such as "FY19". */
function parseYear(word: string): number {
  return Number(word.match(YEAR)?.at(-1) ?? `20${word.slice(-2)}`)
}
