import { mapValues, maxBy, memoize, range, sum, sumBy, uniq } from 'es-toolkit'
import { RANGE_CONNECTOR } from '../../../english/document-text.ts'
import { findDirection } from '../../../english/questions.ts'
import { ENGLISH_ANALYZER } from '../../../languages/analyzer.ts'
import { CALCULATION_CUES } from '../../../languages/calculation-cues.ts'
import { dot } from '../../../matrix.ts'
import { compactText } from '../../../text/terms.ts'
import { findEntities, YEAR } from '../../../values/entities.ts'
import { parseNumber } from '../../../values/parse-number.ts'
import type { Query } from '../../query/query.ts'
import { computeSimilarity } from '../../query/term-overlap.ts'
import type { Labels, Operand } from './operands.ts'

/** The part of a query that the calculation head's features use. It needs no encoder. */
export type CalculationQuery = Pick<Query, 'text' | 'analyzer'> & { terms: readonly { text: string }[] }

type LabelMatch = {
  /** For each of the query's terms. */
  similarities: number[]
  precision: number
  /** Whether the question contains the label verbatim. */
  isQuoted: boolean
}

export type OperandMatch = Operand & {
  matches: Labels<LabelMatch>
  /** For each of the query's terms, over all its labels. */
  similarities: number[]
  recall: number
  /** Whether `matches.row` is for one of `nearbyLabels`. */
  hasNearbyLabel: boolean
  /** An unfitted estimate, which selects the operands to combine. */
  score: number
}

export type MatchedQuery = {
  operands: OperandMatch[]
  /** These sum to 1. A term that no label has, such as "change", has 0; a term that many have has little. */
  termWeights: number[]
  years: number[]
  /** Whether two years are the ends of a range, as in "from 2022 to 2024". */
  isYearRange: boolean
  /** The question's own numbers, other than years and dates. */
  numbers: number[]
  /** 1 for "more", -1 for "less", otherwise 0. */
  direction: number
  /** 1 for each cue that the question has, otherwise 0. */
  cues: Record<keyof typeof CALCULATION_CUES, number>
}

const CONTEXT_DISCOUNT = 0.6

export function matchOperands(operands: readonly Operand[], { text, terms, analyzer }: CalculationQuery): MatchedQuery {
  const compactQuestion = compactText(text)
  const compareTerm = memoize((labelTerm: string) => terms.map((term) => computeSimilarity(term.text, labelTerm)))
  const matchLabel = memoize((label: string): LabelMatch => {
    const rows = (analyzer ?? ENGLISH_ANALYZER).extractLabelTerms(label).map((term) => compareTerm(term))
    return {
      similarities: terms.map((_, index) => rows.reduce((max, row) => Math.max(max, row[index]!), 0)),
      precision: sumBy(rows, (row) => Math.max(0, ...row)) / (rows.length || 1),
      isQuoted: rows.length > 0 && compactQuestion.includes(compactText(label)),
    }
  })
  const rowMatches = operands.map(({ labels, nearbyLabels }) => {
    // A column header is above its first value, and is not that value's row label.
    const alternatives = nearbyLabels.filter((label) => !labels.column.includes(label) || !/\p{L}/u.test(labels.row))
    const matches = [labels.row, ...alternatives].map((label) => matchLabel(label))
    return maxBy(matches, ({ similarities, precision }) => sum(similarities) + precision)!
  })
  const labelMatches = uniq([
    ...rowMatches,
    ...operands.flatMap(({ labels }) => Object.values(labels).map((label) => matchLabel(label))),
  ])
  const weights = range(terms.length).map((index) => {
    const frequency = labelMatches.filter(({ similarities }) => similarities[index]! > 0).length
    return frequency && frequency ** -0.25
  })
  const termWeights = weights.map((weight) => weight / (sum(weights) || 1))
  const years = uniq(text.match(YEAR) ?? []).map(Number)
  const matchOperand = (operand: Operand, operandIndex: number): OperandMatch => {
    const matches = { ...mapValues(operand.labels, (label) => matchLabel(label)), row: rowMatches[operandIndex]! }
    const { row, column, context } = matches
    const similarities = terms.map((term, index) =>
      /^\d{4}$/.test(term.text) && operand.year
        ? Number(term.text === String(operand.year))
        : Math.max(
            row.similarities[index]!,
            column.similarities[index]!,
            CONTEXT_DISCOUNT * context.similarities[index]!,
          ),
    )
    const recall = dot(similarities, termWeights)
    const score = recall + 0.4 * row.precision + 0.15 * column.precision + 0.05 * Number(isMonetary(operand))
    return { ...operand, matches, similarities, recall, score, hasNearbyLabel: row !== matchLabel(operand.labels.row) }
  }
  return {
    operands: operands.map(matchOperand),
    termWeights,
    years,
    isYearRange: years.length === 2 && RANGE_CONNECTOR.test(text.split(YEAR)[1]!.trim()),
    numbers: findNumbers(text),
    direction: findDirection(text),
    cues: mapValues(CALCULATION_CUES, (pattern) => Number(pattern.test(text))),
  }
}

/** Whether the value has a currency or two decimals. */
export function isMonetary({ value, text }: Operand): boolean {
  return value.type === 'amount' && (value.currency !== undefined || /\d[.,]\d\d\)?$/.test(text))
}

function findNumbers(question: string): number[] {
  const words = question.replace(/\?$/, '').split(' ')
  return findEntities(words)
    .filter(({ kind }) => kind !== 'year' && kind !== 'date')
    .flatMap(({ from }) => parseNumber(words[from]!)?.amount ?? [])
}
