import { Decimal } from 'decimal.js'
import jsep from 'jsep'

export type Evaluation = {
  result: Decimal
  /** The unsigned literals, in order. A `divisor` is anywhere to the right of a division. */
  literals: { value: Decimal; isDivisor: boolean }[]
}

const OPERATIONS = { '+': 'plus', '-': 'minus', '*': 'times', '/': 'dividedBy' } as const

/** Evaluates decimal literals, `+ - * /` and parentheses. Undefined for anything else, and for a division by zero. */
export function evaluateExpression(expression: string): Evaluation | undefined {
  const literals: Evaluation['literals'] = []
  const evaluate = (node: jsep.CoreExpression, isDivisor: boolean): Decimal => {
    if (node.type === 'Literal' && typeof node.value === 'number') {
      literals.push({ value: new Decimal(node.raw), isDivisor })
      return literals.at(-1)!.value
    }
    if (node.type === 'UnaryExpression' && node.operator === '-')
      return evaluate(node.argument as jsep.CoreExpression, isDivisor).negated()
    if (node.type !== 'BinaryExpression' || !Object.hasOwn(OPERATIONS, node.operator)) return new Decimal(Number.NaN)
    const left = evaluate(node.left as jsep.CoreExpression, isDivisor)
    const right = evaluate(node.right as jsep.CoreExpression, isDivisor || node.operator === '/')
    return right.isFinite() ? left[OPERATIONS[node.operator as keyof typeof OPERATIONS]](right) : right
  }
  try {
    const result = evaluate(jsep(expression) as jsep.CoreExpression, false)
    return result.isFinite() ? { result, literals } : undefined
  } catch {
    // jsep throws on a syntax error.
    return undefined
  }
}
