import { range, uniq } from 'es-toolkit'
import type { Citation } from '../../api/client/index.ts'
import {
  parseLocalizedDate,
  parseNumber,
  type Scalar,
  type ScalarProperty,
  toTypedValue,
} from '../../api/client/records.ts'
import { type Cell, type CellValue, type Correction, formatValue, type Label } from './cells.ts'

const MAX_VALUE_WORDS = 5
const DATE_ORDERS = ['month-first', 'day-first'] as const
const EXPECTED_INPUT = {
  string: 'text',
  number: 'a number',
  integer: 'an integer',
  boolean: 'yes or no',
  date: 'an unambiguous date, such as 7 March 2025',
}

/** Throws if `input` is not of the cell's type. An empty `input` states that the document lacks the value. */
export function createCorrection(cell: Cell, input: string): Correction {
  const { property, question } = cell
  if (property.type === 'table') return { value: cell.readValue }
  const text = input.trim().replace(/\s+/g, ' ')
  const scalarProperty = property.type === 'list' ? property.item : property
  const isList = property.type === 'list' || Array.isArray(cell.readValue)
  const texts = (isList ? text.split(';') : [text]).map((part) => part.trim()).filter(Boolean)
  const values = texts.map((part) => parseValue(part, scalarProperty))
  const value = isList ? values : (values[0] ?? null)
  if (!question) return { value }
  if (texts.length === 0) return { value, label: { question, answerable: false, answers: [], pages: [] } }
  const label = { question, answerable: true, ...describeAnswer(cell, texts, value) }
  return { value, label }
}

function parseValue(text: string, property: ScalarProperty): Scalar {
  const typed = toTypedValue(text, property, { decimalSeparator: '.' })
  if (typed && !typed.isAmbiguous) return typed.value
  const expected = property.choices ? `one of ${property.choices.join(', ')}` : EXPECTED_INPUT[property.type]
  throw new Error(`The value must be ${expected}, received "${text}".`)
}

/** Training compares a label with the page's words, so a typed value is labelled with its printed forms. */
function describeAnswer(cell: Cell, texts: string[], value: CellValue): Omit<Label, 'question' | 'answerable'> {
  const answer = cell.outcome && 'answer' in cell.outcome ? cell.outcome.answer : undefined
  const citations = [cell, ...(answer?.alternatives ?? [])].flatMap((source) => source.citations)
  const isUnchanged = formatValue(value) === formatValue(cell.readValue)
  const findPages = (forms: string[]): number[] => {
    const quotesForm = ({ text }: Citation): boolean => forms.some((form) => text.includes(form))
    return uniq((isUnchanged ? cell.citations : citations.filter(quotesForm)).map(({ page }) => page))
  }

  if (Array.isArray(value)) return { kind: 'list', answers: [], items: texts, pages: findPages(texts) }
  const text = texts[0]!
  if (typeof value === 'boolean' || (answer?.kind === 'yes-no' && /^(?:yes|no)$/i.test(text))) {
    return { kind: 'yes-no', answers: [value === true || /^yes$/i.test(text) ? 'Yes' : 'No'], pages: findPages([]) }
  }
  if (cell.property.type === 'string') {
    return { kind: answer?.kind === 'passage' ? 'passage' : undefined, answers: [text], pages: findPages([text]) }
  }
  const printedForms = citations.flatMap((citation) => findPrintedForms(citation.text, value))
  // An ISO date that isn't known to be printed would label the correct candidate as incorrect.
  const answers = uniq([...printedForms, ...(text === value ? [] : [text])])
  return { answers, pages: findPages(printedForms) }
}

/** The word sequences in `quote` that denote `value`, a number or an ISO date, under any convention. */
function findPrintedForms(quote: string, value: Scalar): string[] {
  const words = quote.split(' ')
  return words
    .flatMap((_, start) => range(1, MAX_VALUE_WORDS + 1).map((length) => words.slice(start, start + length).join(' ')))
    .filter((phrase) =>
      typeof value === 'number'
        ? (['.', ','] as const).some((separator) => parseNumber(phrase, separator)?.amount === value)
        : DATE_ORDERS.some((order) => parseLocalizedDate(phrase, order)?.date === value),
    )
}
