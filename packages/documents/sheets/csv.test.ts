import { stringify } from 'csv-stringify/sync'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { formatFields, readLayouts } from '../testing/read-layout.ts'
import { parseCsvSheet } from './csv.ts'

test.each([
  ['commas', 'Product,Stock,Price\nAsh table,12,310.00\nOak stool,45,64.00\n', '64.00 @ cell C3'],
  ['spaced commas', 'Product, Stock, Price\nAsh table, 12, 310.00\nOak stool, 45, 64.00\n', '64.00 @ cell C3'],
  ['decimal commas', 'Product;Stock;Price\r\nAsh table;12;310,00\r\nOak stool;45;64,00\r\n', '64,00 @ cell C3'],
  ['tabs', 'Product\tStock\tPrice\nA very long name\t\t310.00\nOak stool\t\t64.00\n', '64.00 @ cell C3'],
  ['a delimiter line', 'sep=|\nProduct|Stock|Price\nAsh table|12|310.00\nOak stool|45|64.00', '64.00 @ cell C3'],
  [
    'a title and empty rows',
    'Stock list, May\n\nProduct;Stock;Price\nAsh table;12;310.00\n;;\n\nOak stool;45;64.00\n',
    '64.00 @ cell C7',
  ],
])('pairs a cell with its headers in a file with %s', async (_, text, expected) => {
  expect(formatFields(await readLayouts(text))).toContain(`Oak stool / Price = ${expected}`)
})

test('pairs a text cell with its headers after empty and wrapped cells', async () => {
  const text = `ID,Name,Notes,City\n7,Ada,,Leeds\n8,Bo,${'a long note '.repeat(30)},York\nSigned by: Cy\n`
  expect(formatFields(await readLayouts(text))).toEqual(
    expect.arrayContaining([
      'Ada / City = Leeds @ cell D2',
      '8 / City = York @ cell D3',
      'Signed by: /  = Cy @ cell A4',
    ]),
  )
})

test.each([
  ['a letter', 'Dear Ada,\nThank you, and goodbye.\nWell, it is late.\nYours, Bo\n'],
  ['prose', 'We sell tables, stools, and benches.\nThey are cheap, light, and strong.\nCome, see, and buy.'],
  ['amounts', 'Rent: 1,200\nFood: 2,300\nTravel: 1,050\n'],
  ['a log', '2026-01-01 12:00:00,123 INFO start\n2026-01-01 12:00:01,456 INFO a\n2026-01-01 12:00:02,789 INFO b\n'],
  ['JSON lines', '{"a":1,"b":2}\n{"a":3,"b":4}\n{"a":5,"b":6}\n'],
  ['code', 'int a = 1;\nint b = 2;\nreturn a + b;\n'],
  ['columns aligned by tabs', 'Name\t\tCity\tAge\nAda Lovelace\tLeeds\t36\nBo\t\tYork\t41\nCy\t\tBath\t29\n'],
  ['a list', 'a)\tWelcome\nb)\tMinutes\nc)\tBudget\n'],
  ['indented lines', 'Agenda\n\tOne\tWelcome\n\tTwo\tMinutes\n\tThree\tBudget\n'],
  ['aligned columns', 'Name       City\nLee, Ada   Leeds\nRay, Bo    York\nFox, Cy    Bath\n'],
])('does not take %s for a table', (_, text) => {
  expect(parseCsvSheet(text)).toBeUndefined()
})

test('recovers every cell of a table, whatever its delimiter, title and empty rows', async () => {
  const label = fc.stringMatching(/^[A-Z][a-z]{2,8}$/)
  const value = fc.oneof(
    label,
    fc.stringMatching(/^\d{1,4}[.,]\d\d$/),
    fc.constantFrom('a, b', 'a; b', 'a "b"', 'a\nb'),
  )
  const table = fc.integer({ min: 2, max: 9 }).chain((length) => {
    const size = { minLength: length, maxLength: length }
    return fc.tuple(fc.array(label, size), fc.array(fc.array(value, size), { minLength: 2 }))
  })
  await fc.assert(
    fc.property(
      table,
      fc.constantFrom(',', ';', '\t'),
      fc.boolean(),
      fc.boolean(),
      ([header, body], delimiter, hasTitle, hasGaps) => {
        fc.pre(delimiter !== '\t' || header.length > 2)
        const rows = [...(hasTitle ? [['Report']] : []), header, ...body]
        const text = rows.map((row) => stringify([row], { delimiter })).join(hasGaps ? '\n' : '')
        expect(parseCsvSheet(text)?.rows.map((row) => row.map((cell) => cell.text))).toEqual(rows)
      },
    ),
    { seed: 17, numRuns: 500 },
  )
})
