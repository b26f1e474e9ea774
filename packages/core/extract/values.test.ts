import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { checkArithmetic } from './arithmetic.ts'
import { toTypedValue } from './typed-value.ts'
import { findGroupedCodes } from './value-kinds.ts'

const createReading = (amount: number) => ({ value: amount, amount, confidence: 0.8, citations: [] })

test.each([
  ['1.234,50 €', 'number', 1234.5],
  ['(12.00)', 'number', -12],
  ['30 Meter', 'integer', 30],
  ['2.5', 'integer', undefined],
  ['Pauschal', 'number', undefined],
  ['3. März 2024', 'date', '2024-03-03'],
  ['1er août 2023', 'date', '2023-08-01'],
  ['5 de enero de 2022', 'date', '2022-01-05'],
  ['Monday, January 8, 2024 05:55 PM', 'date', '2024-01-08'],
  ['31.02.2024', 'date', undefined],
  ['[unchecked]', 'boolean', false],
  ['Yes', 'boolean', true],
  ['maybe', 'boolean', undefined],
  ['$1,274.50', 'string', '$1,274.50'],
] as const)('"%s" as %s is %s', (text, type, expected) => {
  expect(toTypedValue(text, { type }, {})?.value).toBe(expected)
})

test.each([
  ['IBAN NL27 RABO 0318 7745 02, Utrecht', [{ from: 1, to: 6 }]],
  ['Account 7730 1184 52 or 60441872', [{ from: 1, to: 4 }]],
  ['12 Quay Street', []],
])('finds the grouped codes in "%s"', (text, expected) => {
  expect(findGroupedCodes(text.split(' '))).toEqual(expected)
})

test("a date is ambiguous unless the document's conventions give its order", () => {
  expect(toTypedValue('03/07/2025', { type: 'date' }, {})).toMatchObject({ isAmbiguous: true })
  expect(toTypedValue('03/07/2025', { type: 'date' }, { dateOrder: 'day-first' })).toEqual({
    value: '2025-07-03',
    isAmbiguous: false,
  })
})

test('a value must be in its enum', () => {
  const property = { type: 'string' as const, choices: ['cash', 'credit_card'] }
  expect(['CREDIT CARD', 'Cheque'].map((text) => toTypedValue(text, property, {})?.value)).toEqual([
    'credit_card',
    undefined,
  ])
})

test('amounts that add up gain confidence, and those that do not lose it', () => {
  const [consistent, inconsistent] = [[100.5, 19.1, 119.6].map(createReading), [100.5, 19.1, 129.6].map(createReading)]
  checkArithmetic(consistent, [])
  checkArithmetic(inconsistent, [])
  for (const { confidence } of consistent) expect(confidence).toBeGreaterThan(0.9)
  for (const { confidence } of inconsistent) expect(confidence).toBeLessThan(0.7)
})

test('only the row that violates quantity times price loses confidence', async () => {
  const item = fc.tuple(fc.integer({ min: 2, max: 50 }), fc.integer({ min: 200, max: 99_999 }))
  await fc.assert(
    fc.property(fc.array(item, { minLength: 3, maxLength: 12 }), fc.nat(), (items, choice) => {
      const wrongIndex = choice % items.length
      const rows = items.map(([quantity, cents], index) =>
        [quantity, cents / 100, (quantity * cents) / 100 + Number(index === wrongIndex)].map(createReading),
      )
      checkArithmetic([], [{ rows, confidence: 0.8 }])
      expect(rows.map((row) => row[2]!.confidence < 0.8)).toEqual(items.map((_, index) => index === wrongIndex))
    }),
    { seed: 1 },
  )
})
