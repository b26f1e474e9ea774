import { expect, test } from 'vitest'
import type { Conventions } from '../../../values/conventions.ts'
import { renderText } from '../generative/testing/render-text.ts'
import { calculate } from './calculate.ts'

const STATEMENT = `Issued | March 3, 2025 | Due | April 2, 2025 | Shipped | 04/05/2025
Revenue | $1,320.50 | $1,100.00
Margin | 12.5% | 10%
Parts | bolts | nuts | washers`

const run = (expression: string, { text = STATEMENT, question = '', conventions = {} as Conventions } = {}) =>
  calculate(expression, { window: renderText(text), question, getConventions: () => conventions, getScore: () => 0 })

test.each([
  ['1320.50 - 1100.00', '$220.50', ['$1,320.50', '$1,100.00']],
  ['1100 - 1320.5', '-$220.50', ['$1,100.00', '$1,320.50']],
  ['(1320.50 - 1100) / 1100 * 100', '20.05%', ['$1,320.50', '$1,100.00', '$1,100.00']],
  ['(1320.50 + 1100) / 2', '$1210.25', ['$1,320.50', '$1,100.00']],
  ['1320.50 / 1100', '1.2', ['$1,320.50', '$1,100.00']],
  ['12.5 - 10', '2.5%', ['12.5%', '10%']],
  ['count(bolts | nuts | washers)', '3', ['bolts', 'nuts', 'washers']],
  ['days(March 3, 2025 | April 2, 2025)', '30', ['March 3, 2025', 'April 2, 2025']],
])('%s is %s, and cites its operands', (expression, text, operands) => {
  const calculation = run(expression)!
  expect(calculation.text).toBe(text)
  expect(calculation.operands.map((operand) => operand.text)).toEqual(operands)
})

test.each([
  '1320.50 - 1099',
  '2 + 7',
  '1100',
  'count(bolts | screws)',
  'days(March 3, 2025 | 04/05/2025)',
  '1100 / (10 - 10)',
])('%s is rejected: an operand is missing or ambiguous, or there is no result', (expression) => {
  expect(run(expression, { text: STATEMENT.replace('April 2', 'April 20') })).toBeUndefined()
})

test('a figure may come from the question', () => {
  expect(run('1100 * 14', { question: 'What would 14 of them cost?' })?.text).toBe('$15400')
})

test("operands are read in the document's convention", () => {
  const options = { text: 'Netto | 5.241 €\nSteuer | 995,79 €', conventions: { decimalSeparator: ',' } as const }
  expect(run('5241 + 995.79', options)?.text).toBe('€6236.79')
  expect(run('5.241 + 995.79', options)).toBeUndefined()
})
