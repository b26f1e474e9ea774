import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { formatFields, readLayouts } from '../testing/read-layout.ts'
import { alignTabbedLines } from './align-tabs.ts'

const PROSE = Array.from({ length: 20 }, () => 'The stock was counted on Monday and checked again on Tuesday.').join(
  '\n',
)

test.each([
  [
    'single tabs',
    'Item\tQty\tPrice\tBin\nStainless steel hinge\t12\t4.50\tA7\nNut\t300\t0.10\tB2',
    'Nut / Price = 0.10',
  ],
  ['an empty field', 'Item\tQty\tPrice\tBin\nStainless steel hinge\t\t4.50\tA7\nNut\t300\t0.10\tB2', 'Nut / Qty = 300'],
  ['repeated tabs', 'Item\t\tQty\tPrice\nStainless steel hinge\t12\t4.50\nNut\t\t300\t0.10', 'Nut / Price = 0.10'],
])('pairs values with their headings in a table with %s inside prose', async (_, table, expected) => {
  const fields = formatFields(await readLayouts(`${PROSE}\n\n${table}`)).map((field) => field.split(' @')[0])
  expect(fields).toEqual(expect.arrayContaining([expected, 'Stainless steel hinge / Price = 4.50']))
})

test('alignment changes only white space', async () => {
  const line = fc.array(fc.constantFrom('\t', '\t', ' ', 'a', 'long label', '12')).map((parts) => parts.join(''))
  const getWords = (lines: string[]) => lines.map((text) => text.match(/\S+/g))
  await fc.assert(
    fc.property(fc.array(line), (lines) => {
      expect(getWords(alignTabbedLines(lines, 80))).toEqual(getWords(lines))
    }),
    { seed: 17 },
  )
})
