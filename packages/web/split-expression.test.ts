import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { splitExpression } from './split-expression.ts'

test.each([
  ['(320 - 315) / 315 * 100', ['2024: $320.00', '2023: $315.00'], ['320', '315', '315']],
  ['(1200.5 + (-4)) / 2', ['Item 2: 1.200,50', 'Refund: (4)'], ['1200.5', '4']],
  ['days(3 March 2024; 1 May 2024)', ['From 3 March 2024', 'to 1 May 2024'], ['3 March 2024', '1 May 2024']],
  ['count(Acme (UK); Globex)', ['Acme (UK)', 'Globex'], ['Acme (UK)', 'Globex']],
])('marks the operands of %s, and no constant', (expression, quotes, expected) => {
  const operands = splitExpression(expression, quotes).filter(({ isOperand }) => isOperand)
  expect(operands.map(({ text }) => text)).toEqual(expected)
})

test('the parts concatenate to the expression', async () => {
  const expressions = fc.oneof(
    fc.string(),
    fc.array(fc.string()).map((items) => `count(${items.join('; ')})`),
  )
  await fc.assert(
    fc.property(expressions, fc.array(fc.string()), (expression, quotes) => {
      expect(
        splitExpression(expression, quotes)
          .map(({ text }) => text)
          .join(''),
      ).toBe(expression)
    }),
  )
})
