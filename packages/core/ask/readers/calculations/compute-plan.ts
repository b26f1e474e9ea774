import { Decimal } from 'decimal.js'
import { evaluateExpression } from '../../../values/evaluate-expression.ts'
import type { Operation } from '../../query/question-kind.ts'
import type { CalculationPlan } from './enumerate-calculations.ts'
import { countDays, findCommonScale, formatResult, type ResultUnit } from './results.ts'

type Formula = { unit: ResultUnit; format(terms: string[]): string }

const FORMULAS: Partial<Record<Operation, Formula>> = {
  sum: { unit: 'operands', format: (terms) => terms.join(' + ') },
  difference: { unit: 'operands', format: ([a, b]) => `${a} - ${b}` },
  average: { unit: 'operands', format: (terms) => `(${terms.join(' + ')}) / ${terms.length}` },
  product: { unit: 'operands', format: (terms) => terms.join(' * ') },
  ratio: { unit: 'none', format: ([a, b]) => `${a} / ${b}` },
  percentage: { unit: 'percent', format: ([a, b]) => `${a} / ${b} * 100` },
  percentageChange: { unit: 'percent', format: ([a, b]) => `(${a} - ${b}) / ${b} * 100` },
}

/** Computes in decimals. Undefined for a division by zero, and for an ambiguous date. */
export function computePlan(plan: CalculationPlan): { text: string; expression: string } | undefined {
  const { operation, operands } = plan
  const formula = FORMULAS[operation]
  if (!formula) {
    const result = operation === 'count' ? operands.length : countDays(operands.map(({ value }) => value))
    const expression = `${operation}(${operands.map(({ text }) => text).join('; ')})`
    return result === undefined ? undefined : { text: String(result), expression }
  }
  const expression = formula.format(listTerms(plan))
  const evaluation = evaluateExpression(expression)
  const isInPercent = formula.unit === 'operands' && operands.every(({ value }) => value.type === 'percentage')
  const unit = isInPercent && operation !== 'product' ? 'percent' : formula.unit
  return evaluation && { text: formatResult(evaluation, operands, unit), expression }
}

/** The figures as printed or, if their scale words differ, in full. */
function listTerms({ operation, operands, factor, usesMagnitudes }: CalculationPlan): string[] {
  const hasCommonScale = findCommonScale(operands.map(({ text }) => text)) !== undefined
  const terms = operands.map(({ value, figure }) => {
    const amount = hasCommonScale || value.type === 'date' ? figure : value.amount
    const literal = formatLiteral(usesMagnitudes ? Math.abs(amount) : amount)
    return operation === 'product' && value.type === 'percentage' ? `${literal} / 100` : literal
  })
  return factor === undefined ? terms : [...terms, formatLiteral(factor)]
}

function formatLiteral(amount: number): string {
  const digits = new Decimal(amount).toFixed()
  return amount < 0 ? `(${digits})` : digits
}
