import { range, sum } from 'es-toolkit'
import type { ArrayReading, Reading } from './extraction.ts'

type Amounts = readonly (number | undefined)[]

/** An equation between columns. `results` has its outcome in each row, or undefined where it doesn't apply. */
export type Relation = { columns: number[]; results: (boolean | undefined)[] }

// The factors by which a check multiplies the odds that a value is correct.
const CONFIRMED_ODDS = 5
const UNCONFIRMED_ODDS = 0.5
const CONTRADICTED_ODDS = 0.02
// One cent of rounding, and floating-point error.
const TOLERANCE = 0.0101
// The searches are polynomial in these.
const MAX_NUMERIC_COLUMNS = 8
const MAX_SUMMED_FIELDS = 12

export function isSameAmount(a: number, b: number): boolean {
  return Math.abs(Math.abs(a) - Math.abs(b)) <= TOLERANCE
}

/** The product, such as quantity times price, that holds in most `rows`, and in at least half. The result is last. */
export function findProduct(rows: readonly Amounts[]): Relation | undefined {
  const columns = listNumericColumns(rows)
  const triples = columns.flatMap((a) =>
    columns.flatMap((b) => columns.filter((c) => a < b && c > a && c !== b).map((c) => [a, b, c])),
  )
  // In reverse, so that of two equal columns the right one is the result.
  const relations = triples.reverse().map((triple) => ({
    columns: triple,
    results: rows.map((row) => {
      const [a, b, product] = triple.map((column) => row[column])
      return a && b && product ? isSameAmount(a * b, product) : undefined
    }),
  }))
  return selectRelation(relations, 1)
}

/** The column that changes from row to row by another amount in the row, as a running balance does. */
function findRunningTotal(rows: readonly Amounts[]): Relation | undefined {
  const columns = listNumericColumns(rows)
  // The rows may be in either chronological order.
  const relations = [-1, 1].flatMap((offset) =>
    columns.map((column) => ({
      columns,
      results: rows.map((row, index) => {
        const [current, previous] = [row[column], rows[index + offset]?.[column]]
        if (current === undefined || previous === undefined) return undefined
        return row.some((amount, other) => other !== column && amount && isSameAmount(amount, current - previous))
      }),
    })),
  )
  return selectRelation(relations, 2)
}

function listNumericColumns(rows: readonly Amounts[]): number[] {
  return range(rows[0]?.length ?? 0)
    .filter((column) => rows.some((row) => row[column] !== undefined))
    .slice(-MAX_NUMERIC_COLUMNS)
}

function selectRelation(relations: readonly Relation[], minCount: number): Relation | undefined {
  let [best, bestCount]: [Relation | undefined, number] = [undefined, minCount - 1]
  for (const relation of relations) {
    const count = relation.results.filter(Boolean).length
    if (count > bestCount && count >= relation.results.filter((result) => result === false).length) {
      ;[best, bestCount] = [relation, count]
    }
  }
  return best
}

/**
 * Updates confidences in place. No property has a known role: the equations are those that the values satisfy. A value
 * that satisfies one gains, and a row that violates the equation of the other rows loses.
 */
export function checkArithmetic(fields: readonly Reading[], arrays: readonly ArrayReading[]): void {
  const amounts = fields.filter(({ amount }) => amount).slice(0, MAX_SUMMED_FIELDS)
  const confirmed = new Set(findSummands(amounts))
  const contradicted = new Set<Reading>()
  for (const array of arrays) {
    const rows = array.rows.map((row) => row.map(({ amount }) => amount))
    const product = findProduct(rows)
    const { columns, results } = product ?? findRunningTotal(rows) ?? { columns: [], results: [] }
    for (const [index, isSatisfied] of results.entries()) {
      if (isSatisfied === undefined) continue
      const cells = columns.map((column) => array.rows[index]![column]!).filter(({ value }) => value !== null)
      for (const cell of cells) (isSatisfied ? confirmed : contradicted).add(cell)
    }
    const totals = listNumericColumns(rows).flatMap((column) => {
      const cells = array.rows.map((row) => row[column]!).filter(({ amount }) => amount !== undefined)
      const total = sum(cells.map(({ amount }) => amount!))
      const matches = amounts.filter(({ amount }) => isSameAmount(amount!, total))
      return matches.length > 0 ? [...matches, ...cells] : []
    })
    for (const reading of totals) confirmed.add(reading)
    // The sum shows that no row is missing or extra.
    if (totals.length > 0) scaleOdds(array, CONFIRMED_ODDS)
    else if (product && amounts.some((field) => confirmed.has(field))) scaleOdds(array, CONTRADICTED_ODDS)
  }
  for (const reading of contradicted) scaleOdds(reading, CONTRADICTED_ODDS)
  for (const reading of confirmed.difference(contradicted)) scaleOdds(reading, CONFIRMED_ODDS)
  // Three amounts with cents are usually an equation, such as subtotal plus tax equals total.
  const unconfirmed = amounts.filter((field) => !confirmed.has(field) && !Number.isInteger(field.amount))
  if (unconfirmed.length >= 2 && amounts.length >= 3)
    for (const field of unconfirmed) scaleOdds(field, UNCONFIRMED_ODDS)
}

/** The `fields` in an equation a + b = c, a + b + c = d or a + b = c + d, whatever their printed signs. */
function findSummands(fields: readonly Reading[]): Reading[] {
  const getSubsets = (items: readonly Reading[], size: number): Reading[][] =>
    size === 0
      ? [[]]
      : items.flatMap((item, index) => getSubsets(items.slice(index + 1), size - 1).map((rest) => [item, ...rest]))
  const isEquation = (subset: readonly Reading[]): boolean => {
    const [a = 0, b = 0, c = 0, d] = subset.map(({ amount }) => Math.abs(amount!)).sort((x, y) => x - y)
    if (d === undefined) return isSameAmount(a + b, c)
    return isSameAmount(a + b + c, d) || (a !== b && isSameAmount(a + d, b + c))
  }
  return [...getSubsets(fields, 3), ...getSubsets(fields, 4)].filter(isEquation).flat()
}

function scaleOdds(reading: { confidence: number }, factor: number): void {
  const probability = Math.min(reading.confidence, 0.99)
  reading.confidence = (probability * factor) / (probability * factor + 1 - probability)
}
