import { meanBy, range, sum, sumBy } from 'es-toolkit'
import { CHANGE_LABEL, TOTAL_LABEL } from '../../../english/document-text.ts'
import { createMatrix, dot, type Matrix } from '../../../matrix.ts'
import { YEAR } from '../../../values/entities.ts'
import { type Features, prefixFeatures } from '../../features.ts'
import { OPERATIONS } from '../../query/question-kind.ts'
import type { CalculationPlan } from './enumerate-calculations.ts'
import { isMonetary, type MatchedQuery, type OperandMatch } from './match-operands.ts'

type Aggregates = {
  getShare(predicate: (operand: OperandMatch) => boolean): number
  isSame(getKey: (operand: OperandMatch) => unknown): number
}

/** The calculation head's input, with a row for each of `plans`, of which there is at least one. */
export function createCalculationInput(
  plans: readonly CalculationPlan[],
  query: MatchedQuery,
): { features: Matrix; names: string[] } {
  const rows = plans.map((plan) => computeFeatures(plan, query))
  const names = Object.keys(rows[0]!)
  return { features: createMatrix(rows.map(Object.values), names.length), names }
}

/** Every plan has the same names, in the same order. */
function computeFeatures(plan: CalculationPlan, query: MatchedQuery): Features {
  const { operation, operands } = plan
  const isChange = operation === 'difference' || operation === 'percentageChange'
  return Object.assign(
    Object.fromEntries(OPERATIONS.map((name) => [name, Number(name === operation)])),
    computeMatchFeatures(operands, query),
    computeYearFeatures(operands, query),
    computeStructureFeatures(plan, query),
    computeLineItemFeatures(plan, query),
    prefixFeatures('change', computeOrderFeatures(operands, query, Number(isChange))),
    prefixFeatures('ratio', computeOrderFeatures(operands, query, Number(operation === 'ratio'))),
    prefixFeatures('percentage', computeOrderFeatures(operands, query, Number(operation === 'percentage'))),
  )
}

/** How well the operands' labels match the question, together and at the least. */
export function computeMatchFeatures(operands: readonly OperandMatch[], { termWeights }: MatchedQuery): Features {
  const getMin = (measure: (operand: OperandMatch) => number): number => Math.min(...operands.map(measure))
  const getMax = (measure: (operand: OperandMatch) => number): number => Math.max(...operands.map(measure))
  const joint = range(termWeights.length).map((index) => getMax(({ similarities }) => similarities[index]!))
  const common = range(termWeights.length).map((index) => getMin(({ similarities }) => similarities[index]!))
  return {
    recall: dot(joint, termWeights),
    unweightedRecall: sum(joint) / (joint.length || 1),
    commonRecall: dot(common, termWeights),
    minRecall: getMin(({ recall }) => recall),
    minRowRecall: getMin(({ matches }) => dot(matches.row.similarities, termWeights)),
    minContextRecall: getMin(({ matches }) => dot(matches.context.similarities, termWeights)),
    minRowPrecision: getMin(({ matches }) => matches.row.precision),
    maxRowPrecision: getMax(({ matches }) => matches.row.precision),
    minColumnPrecision: getMin(({ matches }) => matches.column.precision),
    maxColumnPrecision: getMax(({ matches }) => matches.column.precision),
    quotedRows: meanBy(operands, ({ matches }) => Number(matches.row.isQuoted)),
    quotedColumns: meanBy(operands, ({ matches }) => Number(matches.column.isQuoted)),
    // Whether the question has words of its own for each operand.
    minOwnRecall: Math.sqrt(getMin(({ recall }) => Math.max(0, recall - dot(common, termWeights)))),
  }
}

export function computeYearFeatures(operands: readonly OperandMatch[], { years }: MatchedQuery): Features {
  const operandYears = new Set(operands.flatMap(({ year }) => year ?? []))
  const [first, last] = [Math.min(...years), Math.max(...years)]
  return {
    hasOneYear: Number(years.length === 1),
    hasSeveralYears: Number(years.length > 1),
    missingYears: years.filter((year) => !operandYears.has(year)).length / (years.length || 1),
    unnamedYears: years.length > 0 ? meanBy(operands, ({ year = first }) => Number(year < first || year > last)) : 0,
    hasLaterYear: Number(years.length > 0 && Math.max(...operandYears) > last),
    hasDistinctYears: Number(operandYears.size === operands.length),
    hasSameYear: Number(operandYears.size === 1),
    hasConsecutiveYears: Number(
      operandYears.size > 1 && Math.max(...operandYears) - Math.min(...operandYears) === operands.length - 1,
    ),
  }
}

function createAggregates(operands: readonly OperandMatch[]): Aggregates {
  return {
    getShare: (predicate) => meanBy(operands, (operand) => Number(predicate(operand))),
    isSame: (getKey) => Number(new Set(operands.map(getKey)).size === 1),
  }
}

function computeStructureFeatures(
  { operands, selection, factor, usesMagnitudes = false }: CalculationPlan,
  { numbers, operands: pageOperands }: MatchedQuery,
): Features {
  const [first, last] = [operands[0]!, operands.at(-1)!]
  const { getShare, isSame } = createAggregates(operands)
  const getMagnitude = ({ figure }: OperandMatch): number => Math.log1p(Math.abs(figure))
  const rowIndexes = operands.map(({ rowKey, span }) => {
    const index = pageOperands.findIndex((other) => other.span === span)
    return index - pageOperands.findIndex((other) => other.rowKey === rowKey)
  })
  return {
    size: Math.log(operands.length),
    isWholeSeries: Number(selection === 'all'),
    isSection: Number(selection === 'section'),
    isNamedSeries: Number(selection === 'named'),
    hasFactor: Number(factor !== undefined),
    usesMagnitudes: Number(usesMagnitudes),
    hasMixedSigns: Number(usesMagnitudes) * (1 - isSame(({ figure }) => figure < 0)),
    sameRow: isSame(({ rowKey }) => rowKey),
    sameColumn: isSame(({ columnKey, span }) => columnKey ?? span),
    sameRowLabel: isSame(({ labels }) => labels.row),
    sameColumnLabel: isSame(({ labels }) => labels.column.replace(YEAR, '')),
    sameSection: isSame(({ sectionKey }) => sectionKey),
    sameType: isSame(({ value }) => value.type),
    sameUnit: isSame(({ value }) => value.type === 'percentage'),
    sameBlockKind: isSame(({ isInProse }) => isInProse),
    sameValue: isSame(({ text }) => text),
    magnitudeGap: Math.abs(getMagnitude(first) - getMagnitude(last)),
    distance: Math.log1p(Math.abs(first.span.from - last.span.from)),
    minRowIndex: Math.log1p(Math.min(...rowIndexes)),
    inProse: getShare(({ isInProse }) => isInProse),
    unlabelled: getShare(({ labels }) => !/\p{L}/u.test(labels.row)),
    amounts: getShare(({ value }) => value.type === 'amount'),
    percentages: getShare(({ value }) => value.type === 'percentage'),
    smallIntegers: getShare(({ text }) => /^\(?\d\d?\)?$/.test(text)),
    years: getShare(({ text }) => text.match(YEAR)?.[0] === text),
    zeros: getShare(({ figure, value }) => figure === 0 && value.type !== 'date'),
    totals: getShare(isTotal),
    changes: getShare(({ labels }) => CHANGE_LABEL.test(labels.column)),
    given: getShare(({ figure }) => numbers.includes(figure)),
  }
}

/** Which column of an invoice or a form the operands are in, and whether the question's cues agree. */
function computeLineItemFeatures(
  { operation, operands, selection }: CalculationPlan,
  { cues }: MatchedQuery,
): Features {
  const { getShare, isSame } = createAggregates(operands)
  const monetary = getShare(isMonetary)
  const products = getShare(({ role }) => role === 'product')
  const factors = getShare(({ role }) => role === 'factor')
  const isWhole = Number(selection === 'all' || selection === 'section')
  const namedRows = getShare(({ matches }) => matches.row.precision > 0)
  return {
    monetary,
    soughtMonetary: monetary * cues.money,
    sameMonetary: isSame(isMonetary),
    products,
    soughtProducts: products * cues.money * (1 - cues.unitPrice),
    factors,
    soughtFactors: factors * Math.max(cues.unitPrice, Number(operation === 'product')),
    lastInRow: getShare(({ indexFromEnd }) => indexFromEnd === 0),
    sameIndexFromEnd: isSame(({ indexFromEnd }) => indexFromEnd),
    nearbyLabels: getShare(({ hasNearbyLabel }) => hasNearbyLabel),
    namedRows,
    joinedRows: namedRows * cues.conjunction * (1 - isSame(({ rowKey }) => rowKey)),
    isMatchingSeries: Number(selection === 'matching'),
    soughtWhole: isWhole * cues.all * (1 - cues.conjunction),
    joinedWhole: isWhole * cues.conjunction,
    summedTotals: Number(operation === 'sum') * getShare(({ labels }) => TOTAL_LABEL.test(labels.row)),
    productInRow: Number(operation === 'product') * isSame(({ rowKey }) => rowKey),
  }
}

/** Each is multiplied by `factor`, and changes its sign if the two operands are exchanged. */
function computeOrderFeatures(operands: readonly OperandMatch[], query: MatchedQuery, factor: number): Features {
  const [first, last] = [operands[0]!, operands.at(-1)!]
  const later = factor * Math.sign((first.year ?? Number.NaN) - (last.year ?? Number.NaN) || 0)
  const larger = factor * Math.sign(Math.abs(first.figure) - Math.abs(last.figure))
  const mentioned = factor * Math.sign(locateMention(last, first) - locateMention(first, last) || 0)
  const withoutYears = 1 - Math.abs(later)
  return {
    later,
    larger: larger * withoutYears,
    magnitude: larger * query.cues.magnitude,
    laterMagnitude: later * query.cues.magnitude,
    mentioned: mentioned * withoutYears,
    mentionedYear: mentioned * Math.abs(later),
    directed: mentioned * Math.min(0, query.direction),
    printed: factor * withoutYears * Math.sign(last.span.from - first.span.from),
    total: factor * (Number(isTotal(first)) - Number(isTotal(last))),
    recall: factor * (first.recall - last.recall),
  }
}

/** The mean index of the query's terms that `operand` matches better than `other` does. NaN if there is none. */
function locateMention(operand: OperandMatch, other: OperandMatch): number {
  const gains = operand.similarities.map((similarity, index) => Math.max(0, similarity - other.similarities[index]!))
  return sumBy(gains, (gain, index) => gain * index) / sum(gains)
}

function isTotal({ labels }: OperandMatch): boolean {
  return TOTAL_LABEL.test(labels.row) || TOTAL_LABEL.test(labels.column)
}
