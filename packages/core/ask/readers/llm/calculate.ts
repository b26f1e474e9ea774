import { maxBy } from 'es-toolkit'
import type { Conventions } from '../../../values/conventions.ts'
import { evaluateExpression } from '../../../values/evaluate-expression.ts'
import { parseNumber } from '../../../values/parse-number.ts'
import { parseValue } from '../../../values/parse-value.ts'
import { countDays, formatResult } from '../calculations/results.ts'
import { type LocatedText, locateAnswer, locateWindowSpan } from '../generative/locate-answer.ts'
import { CELL_SEPARATOR, type Window } from '../generative/render-window.ts'

export type Calculation = { text: string; expression: string; operands: LocatedText[] }

export type CalculationOptions = {
  window: Window
  question: string
  getConventions(pageNumber: number): Conventions
  /** Selects among the occurrences of an operand. */
  getScore(occurrence: LocatedText): number
}

// Counts for an average, and conversions of units and percentages, need not be printed.
const CONSTANTS = new Set([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 24, 52, 60, 100, 365, 1000])
const FIGURES = /\d(?:[\d,.'’]*\d)?|(?<![\p{L}\d.])\.\d+/gu

/** Computes `count(a | b)`, `days(a | b)` or an arithmetic expression. Undefined unless the window has its operands. */
export function calculate(expression: string, options: CalculationOptions): Calculation | undefined {
  const [, name, list] = /^(count|days) ?\((.*)\)$/.exec(expression) ?? []
  if (list === undefined) return calculateArithmetic(expression, options)
  const operands = locateItems(list, options)
  if (!operands) return undefined
  const values = operands.map(({ text, page }) => parseValue(text, options.getConventions(page.number)))
  const result = name === 'count' ? operands.length : countDays(values)
  if (result === undefined) return undefined
  return { text: String(result), expression: `${name}(${operands.map(({ text }) => text).join('; ')})`, operands }
}

/** Each of the items in a generated `list`. Undefined if the window lacks one. */
export function locateItems(list: string, { window, getScore }: CalculationOptions): LocatedText[] | undefined {
  const items = list
    .split(CELL_SEPARATOR)
    .map((item) => item.trim() && maxBy(locateAnswer(item.trim(), window), getScore))
  return items.every((item) => typeof item === 'object') ? items : undefined
}

function calculateArithmetic(expression: string, options: CalculationOptions): Calculation | undefined {
  const evaluation = evaluateExpression(expression)
  if (!evaluation || evaluation.literals.length < 2) return undefined
  const given = new Set(options.question.match(FIGURES)?.map((figure) => parseNumber(figure)?.amount))
  const isPercentage = /\/.*\* ?100$/.test(expression)
  const operands: (LocatedText & { isDivisor: boolean })[] = []
  for (const [index, { value, isDivisor }] of evaluation.literals.entries()) {
    const amount = value.toNumber()
    const isFactor = index === evaluation.literals.length - 1 && (isPercentage || /\) ?\/ ?\d$/.test(expression))
    const operand = isFactor ? undefined : maxBy(locateFigure(amount, options), options.getScore)
    if (operand) operands.push({ ...operand, isDivisor })
    else if (!CONSTANTS.has(amount) && !given.has(amount)) return undefined
  }
  if (operands.length === 0) return undefined

  const isRatio = isPercentage || operands.some(({ isDivisor, text }) => isDivisor && /\p{Sc}/u.test(text))
  const hasPercentSign =
    isPercentage ||
    (!/\*/.test(expression) && operands.every(({ text, isDivisor }) => text.endsWith('%') && !isDivisor))
  const unit = hasPercentSign ? 'percent' : isRatio ? 'none' : 'operands'
  return { text: formatResult(evaluation, operands, unit), expression, operands }
}

function locateFigure(amount: number, { window, getConventions }: CalculationOptions): LocatedText[] {
  return window.positions.flatMap((position, from) => {
    const figures = position && window.words[from]!.match(FIGURES)
    const isMatch = figures?.some(
      (figure) => parseNumber(figure, getConventions(position!.page.number).decimalSeparator)?.amount === amount,
    )
    return (isMatch && locateWindowSpan(window, { from, to: from + 1 })) || []
  })
}
