import { range } from 'es-toolkit'
import * as fc from 'fast-check'
import type { WriteSheet } from 'hucre/xlsx'
import { expect, test } from 'vitest'
import { formatLocation } from '../../core/page-location.ts'
import { UNREAD_CONTENT_WARNINGS } from '../../core/unread-content.ts'
import { createWorkbook } from '../testing/create-office-files.ts'
import { extractor, extractTexts } from '../testing/read-file.ts'
import { formatFields, formatLines, readLayouts } from '../testing/read-layout.ts'
import { formatCellName } from './sheet.ts'
import { readWorkbook } from './xlsx.ts'

test.each([
  [1234.5, '$#,##0.00', '$1,234.50'],
  [-80, '#,##0;(#,##0)', '(80)'],
  [0.125, '0.0%', '12.5%'],
  [12.5, '0.00[$€-407]', '12.50€'],
  [0.1 + 0.2, 'General', '0.3'],
  [123456789012, 'General', '123456789012'],
  [501, '00000', '00501'],
  [46037, 'd-mmm-yyyy', '15-Jan-2026'],
  [46037, 'm/d/yyyy', '2026-01-15'],
])('displays %d in the format %s', async (value, numFmt, expected) => {
  const bytes = await createWorkbook({ name: 'A', rows: [[{ value, style: { numFmt } }]] })
  expect(await extractTexts(bytes)).toEqual([expected])
})

test('reads saved formula results, and omits hidden sheets and rows', async () => {
  const rows = [
    ['Old', 1],
    ['Total', { formula: '2+3', formulaResult: 5 }],
  ]
  const bytes = await createWorkbook(
    { name: 'A', rows, rowDefs: new Map([[0, { hidden: true }]]) },
    { name: 'B', rows: [['Secret']], hidden: true },
  )
  expect(await extractTexts(bytes)).toEqual(['Total', '5'])
})

test('warns of pictures and comments, which are not read', async () => {
  const images = [{ data: new Uint8Array(8), type: 'png' as const, anchor: { from: { row: 2, col: 0 } } }]
  const readWarnings = async (sheet: Omit<WriteSheet, 'name'>) =>
    (await readWorkbook(await createWorkbook({ name: 'A', ...sheet }))).warnings
  expect(await readWarnings({ rows: [['Total']] })).toEqual([])
  expect(await readWarnings({ rows: [['Total']], images })).toEqual([UNREAD_CONTENT_WARNINGS.workbookPictures])
  expect(await readWarnings({ rows: [[{ value: 'Total', comment: { text: 'Estimated' } }]] })).toEqual([
    UNREAD_CONTENT_WARNINGS.workbookComments,
  ])
})

test('applies merged headers and row labels to every cell that they span', async () => {
  const rows = [
    ['Budget'],
    [],
    ['Region', 'Item', 'Plan'],
    [null, null, 'Spring', 'Autumn'],
    ['North', 'Rent', 1, 2],
    [null, 'Fuel', 3, 4],
  ]
  const merges = [
    { startRow: 2, endRow: 2, startCol: 2, endCol: 3 },
    { startRow: 4, endRow: 5, startCol: 0, endCol: 0 },
  ]
  const pages = await readLayouts(await createWorkbook({ name: 'Costs', rows, merges }))
  expect(formatFields(pages)).toContain('Fuel / Plan Autumn = 4 @ sheet "Costs", cell D6')
  expect(formatLines(pages[0]!).at(-1)).toBe('North | Fuel | 3 | 4')
})

test('keeps each cell of a wide, long sheet under its header', async () => {
  const header = ['Store', ...range(60).map((column) => `Week${column} sales`)]
  const rows = range(80).map((row) => [
    `Shop ${formatCellName(0, row)}`,
    ...range(60).map((column) => 10_000 + 100 * row + column),
  ])
  const fields = new Set(formatFields(await readLayouts(await createWorkbook({ name: 'S', rows: [header, ...rows] }))))
  const expected = rows.flatMap(([label, ...values], row) =>
    values.map(
      (value, column) =>
        `${label} / ${header[column + 1]} = ${value} @ sheet "S", cell ${formatCellName(row + 1, column + 1)}`,
    ),
  )
  expect(expected.filter((field) => !fields.has(field))).toEqual([])
})

test('locates every word of any sheet in its own cell', async () => {
  const wordCounts = fc.array(fc.array(fc.constantFrom(0, 0, 1, 1, 1, 3, 40), { maxLength: 7 }), {
    maxLength: 60,
    size: 'max',
  })
  await fc.assert(
    fc.asyncProperty(wordCounts, async (counts) => {
      const rows = [[1], ...counts].map((row, rowIndex) =>
        row.map((count, column) => `${formatCellName(rowIndex, column)} `.repeat(count)),
      )
      const pages = await readLayouts(await createWorkbook({ name: 'S', rows }))
      const texts = new Set(pages.flatMap(({ words }) => words.map(({ text }) => text)))
      expect(texts.size).toBe(rows.flat().filter(Boolean).length)
      for (const page of pages) {
        const locations = page.words.map((_, from) => formatLocation(page, { from, to: from + 1 }))
        expect(locations).toEqual(page.words.map(({ text }) => `sheet "S", cell ${text}`))
      }
    }),
    { seed: 17, numRuns: 25 },
  )
})

test('renders a sheet at its own aspect ratio', async () => {
  const file = await extractor.open(await createWorkbook({ name: 'S', rows: [range(100, 160)] }))
  const png = Buffer.from(await file.render(1, { longestEdge: 800, format: 'png' }))
  const { width, height } = await file.extractPage(1)
  expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([800, Math.round((800 * height) / width)])
})

test.each([
  ['no cells', [[]], 'empty_file'],
  ['too many columns', [range(1001)], 'too_large'],
])('rejects a workbook with %s', async (_, rows, code) => {
  await expect(extractor.open(await createWorkbook({ name: 'S', rows }))).rejects.toMatchObject({ code })
})
