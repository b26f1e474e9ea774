import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { evaluateExpression } from './evaluate-expression.ts'

test.each([
  ['0.1 + 0.2', '0.3'],
  ['(320 - 315) / 250 * 100', '2'],
  ['-2545 / 1000 - 1', '-3.545'],
  ['10 - 2 - 3', '5'],
  ['10 - -2', '12'],
])('%s is exactly %s', (expression, expected) => {
  expect(evaluateExpression(expression)?.result.toFixed()).toBe(expected)
})

test.each(['', '1 +', '1 / 0', '1 / (1 / 0)', '2 ** 3', 'total + 1', '1 2', '"1" + 1', 'f(1)', '1,200 + 1', '(1'])(
  '"%s" is not an arithmetic expression',
  (expression) => {
    expect(evaluateExpression(expression)).toBeUndefined()
  },
)

test('a sum of cents equals the integer sum, and lists its literals in order', async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(1e9), { minLength: 1, maxLength: 12 }), (cents) => {
      const { result, literals } = evaluateExpression(cents.map((value) => (value / 100).toFixed(2)).join(' + '))!
      expect(result.times(100).toNumber()).toBe(cents.reduce((a, b) => a + b))
      expect(literals.map(({ value }) => value.times(100).toNumber())).toEqual(cents)
    }),
  )
})

test('any text gives a finite result or none', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'0123456789.+-*/() e') }), (text) => {
      expect(evaluateExpression(text)?.result.isFinite() ?? true).toBe(true)
    }),
  )
})
