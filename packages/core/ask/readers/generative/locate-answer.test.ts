import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { locateAnswer } from './locate-answer.ts'
import { renderText } from './testing/render-text.ts'

const locate = (answer: string, text: string) => locateAnswer(answer, renderText(text)).map((found) => found.text)

test.each([
  ['acme ltd', 'Sold by | ACME Ltd', ['ACME Ltd']],
  ['1,496.5', 'Total sales | $ 1,496.5', ['$ 1,496.5']],
  ['4410', 'Ref:4410', ['4410']],
  ['USD', 'Total USD1,200', ['USD']],
  ['€', 'Summe | 12,50€', ['€']],
  ['12 High St Leeds LS1', 'Bill to | Ship to\n12 High St | 4 Dock Rd\nLeeds LS1 | Hull HU2', ['12 High St Leeds LS1']],
])('"%s" is located in the words of "%s"', (answer, text, expected) => {
  expect(locate(answer, text)).toEqual(expected)
})

test.each([
  ['1,200', 'Total | 11,200'],
  ['12', 'Total | 12.50'],
  ['Lee', 'Leeds'],
  ['page', 'Total | 5'],
  ['Oslo', 'Bergen'],
])('"%s" is not located in "%s"', (answer, text) => {
  expect(locate(answer, text)).toEqual([])
})

test('a figure keeps its printed sign and decimal point', () => {
  expect(locate('106,870', 'Costs | (106,870)')).toEqual(['(106,870)'])
  expect(locate('5.00', 'Balance | -5.00')).toEqual(['-5.00'])
})

test('any run of words in a cell is located at its own position', async () => {
  const cell = fc.array(fc.stringMatching(/^[b-z]{2,6}$/), { minLength: 1, maxLength: 4 })
  await fc.assert(
    fc.property(fc.array(cell, { minLength: 1, maxLength: 8 }), fc.nat(), (cells, seed) => {
      const index = seed % cells.length
      const window = renderText(cells.map((words) => words.join(' ')).join(seed % 2 ? ' | ' : '\n'))
      const from = cells.slice(0, index).flat().length
      const spans = locateAnswer(cells[index]!.join(' '), window).map(({ span }) => span)
      expect(spans).toContainEqual({ from, to: from + cells[index]!.length })
    }),
  )
})
