import { orderBy, uniqBy } from 'es-toolkit'
import { CHANGE_LABEL, TOTAL_LABEL } from '../../../english/document-text.ts'
import { dot } from '../../../matrix.ts'
import type { Operation } from '../../query/question-kind.ts'
import type { MatchedQuery, OperandMatch } from './match-operands.ts'

/** A calculation that has not been computed yet. Its operands are on one page. */
export type CalculationPlan = {
  operation: Operation
  operands: OperandMatch[]
  /** Which subset of a row or a column the operands are. */
  selection?: 'all' | 'section' | 'named' | 'matching' | 'threshold'
  /** A number from the question, for a product. */
  factor?: number
  /** Accounts print costs as negative numbers, and a question about costs means their magnitudes. */
  usesMagnitudes?: boolean
}

type Selection = Omit<CalculationPlan, 'operation'>

const ORDERED_OPERATIONS: readonly Operation[] = ['difference', 'percentageChange', 'ratio', 'percentage']
const MAX_PAIRED_OPERANDS = 10
const MAX_ANCHORS = 6
const MAX_PARTNERS = 4
const MAX_SERIES_LENGTH = 60
const MIN_NAMED_PRECISION = 0.5
const MIN_OWN_SIMILARITY = 0.5

/** The ways to apply `operation` to the best-matching operands of one page. Their number has a fixed bound. */
export function enumerateCalculations(operation: Operation, query: MatchedQuery): CalculationPlan[] {
  if (operation === 'other') return []
  const operands = query.operands.filter(({ value }) => (value.type === 'date') === (operation === 'days'))
  const ranked = orderBy(operands, ['score'], ['desc'])
  const anchors = ranked.slice(0, MAX_ANCHORS)
  const isAggregate = ['sum', 'average', 'count'].includes(operation)
  const pairs = operation === 'count' ? [] : listPairs(ranked)
  const selections: Selection[] = [
    ...(isAggregate ? anchors.flatMap((anchor) => listSeries(anchor, operands, query, operation === 'count')) : []),
    ...pairs.map((pair) => ({ operands: pair })),
    ...(ORDERED_OPERATIONS.includes(operation) ? pairs.map((pair) => ({ operands: pair.toReversed() })) : []),
    ...(operation === 'product' ? anchors : []).flatMap((anchor) =>
      query.numbers.map((factor) => ({ operands: [anchor], factor })),
    ),
  ]
  return uniqBy(selections, ({ operands, factor }) => `${operands.map(({ span }) => span.from)} ${factor}`).flatMap(
    (selection) => {
      const isRange = isAggregate && query.isYearRange && selection.selection !== 'threshold'
      if (isRange && skipsYear(selection.operands, operands)) return []
      const plan = { ...selection, operation }
      const hasNegative = operation !== 'count' && plan.operands.some(({ figure }) => figure < 0)
      return hasNegative ? [plan, { ...plan, usesMagnitudes: true }] : [plan]
    },
  )
}

/** In reading order: any two of the best operands, and each anchor with others of its row and its column. */
function listPairs(ranked: readonly OperandMatch[]): OperandMatch[][] {
  const best = ranked.slice(0, MAX_PAIRED_OPERANDS)
  const pairs = best.flatMap((first, index) => {
    const listPartners = (isPartner: (other: OperandMatch) => boolean, count: number): OperandMatch[] =>
      ranked.filter((other) => other !== first && isPartner(other)).slice(0, count)
    const isInColumn = ({ columnKey }: OperandMatch): boolean =>
      columnKey !== undefined && columnKey === first.columnKey
    const partners =
      index < MAX_ANCHORS
        ? [
            ...listPartners(({ rowKey }) => rowKey === first.rowKey, MAX_PARTNERS),
            ...listPartners(isInColumn, MAX_PARTNERS),
            // The best operands that the question names with other words.
            ...listPartners((other) => getOwnSimilarity(other, first) > MIN_OWN_SIMILARITY, MAX_PARTNERS),
            ...listPartners((other) => isInColumn(other) && TOTAL_LABEL.test(other.labels.row), 1),
          ]
        : []
    return [...best.slice(index + 1), ...partners].map((second) => [first, second])
  })
  return pairs.map((pair) => pair.sort((a, b) => a.span.from - b.span.from))
}

/** The most by which `operand` matches a term of the query better than `other` does. */
function getOwnSimilarity(operand: OperandMatch, other: OperandMatch): number {
  return Math.max(0, ...operand.similarities.map((similarity, index) => similarity - other.similarities[index]!))
}

/** Whether `selected` is a pair, and any of `operands` has a year between theirs. */
function skipsYear(selected: readonly OperandMatch[], operands: readonly OperandMatch[]): boolean {
  const [first = Number.NaN, second = Number.NaN] = selected.map(({ year }) => year)
  return selected.length === 2 && operands.some(({ year = 0 }) => (year - first) * (year - second) < 0)
}

/** Subsets of the `anchor`'s row and of its column, without totals and changes. */
function listSeries(
  anchor: OperandMatch,
  operands: readonly OperandMatch[],
  { years, numbers, direction, termWeights }: MatchedQuery,
  isCount: boolean,
): Selection[] {
  const isPercentage = ({ value }: OperandMatch): boolean => value.type === 'percentage'
  const similar = operands.filter((other) => isPercentage(other) === isPercentage(anchor))
  const row = similar.filter(
    ({ rowKey, labels, isInProse }) =>
      rowKey === anchor.rowKey && (isInProse || !(TOTAL_LABEL.test(labels.column) || CHANGE_LABEL.test(labels.column))),
  )
  const column = similar.filter(
    ({ columnKey, labels }) => columnKey && columnKey === anchor.columnKey && !TOTAL_LABEL.test(labels.row),
  )
  const isInYears = ({ year = 0 }: OperandMatch): boolean => year >= Math.min(...years) && year <= Math.max(...years)
  const section = column.filter(({ sectionKey }) => sectionKey === anchor.sectionKey)
  const getRowRecall = ({ matches }: OperandMatch): number => dot(matches.row.similarities, termWeights)
  const subsets: [Selection['selection'], OperandMatch[]][] = [
    ['named', row.filter(isInYears)],
    ['named', column.filter(isInYears)],
    ['named', row.filter(({ matches }) => matches.column.precision >= MIN_NAMED_PRECISION)],
    ['named', column.filter(({ matches }) => matches.row.precision >= MIN_NAMED_PRECISION)],
    ['all', row],
    ['all', column],
    ['matching', column.filter((other) => getRowRecall(other) > 0)],
    ['section', section],
  ]
  const threshold = numbers.at(-1)
  if (isCount && threshold !== undefined && direction !== 0) {
    const passes = ({ figure }: OperandMatch): boolean => direction * (figure - threshold) > 0
    return [row, column, section]
      .map((series): Selection => ({ selection: 'threshold', operands: series.filter(passes) }))
      .filter(({ operands: { length } }) => length > 0 && length <= MAX_SERIES_LENGTH)
  }
  return subsets
    .filter(([, { length }]) => length > 1 && length <= MAX_SERIES_LENGTH)
    .map(([selection, series]) => ({ selection, operands: series }))
}
