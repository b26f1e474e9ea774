import { range } from 'es-toolkit'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { layOutText } from '../testing/lay-out-text.ts'
import { findAlignedTables } from './aligned-tables.ts'
import type { Rules, TextBox } from './geometry.ts'
import { findRuledTables } from './ruled-tables.ts'
import { toTextRows } from './table.ts'

/** `gap` is the extra space above the block, in points. */
type Block = { rows: string[][]; lefts: number[]; gap?: number; hasBoldHeader?: boolean }

const LINE_HEIGHT = 14
const LEFTS = [0, 200, 300, 400]
const ITEMS = [
  ['Description', 'Quantity', 'Unit price', 'Amount'],
  ['Inspection', '1', '$1,850.00', '$1,850.00'],
  ['Monitoring', '3', '$420.00', '$1,260.00'],
]
const PAIRS = [
  ['Invoice number', 'INV-2041'],
  ['Customer', 'Larkhollow Storage'],
  ['Due date', 'July 31, 2025'],
  ['Account', '40211873'],
]
const TABLE = { rows: ITEMS, lefts: LEFTS }

function addColons(pairs: string[][]): string[][] {
  return pairs.map(([label, value]) => [`${label}:`, value!])
}

function layOutBlocks(blocks: Block[]): TextBox[] {
  let top = 0
  return blocks.flatMap(({ rows, lefts, gap = 0, hasBoldHeader = false }) => {
    top += gap
    return rows.flatMap((row, index) => {
      top += LINE_HEIGHT
      return row.flatMap((text, column) => layOutText(text, lefts[column]!, top, hasBoldHeader && index === 0))
    })
  })
}

function extractRows(...blocks: Block[]): string[][][] {
  return findAlignedTables(layOutBlocks(blocks), []).map(toTextRows)
}

test('key-value blocks above and below a table do not change its grid', async () => {
  const gap = fc.integer({ min: 0, max: 20 })
  const block = fc.record({
    pairs: fc.shuffledSubarray(PAIRS, { minLength: 2 }),
    hasColons: fc.boolean(),
    valueLeft: fc.integer({ min: 100, max: 130 }),
    gap,
  })
  await fc.assert(
    fc.property(block, block, gap, fc.boolean(), fc.boolean(), (above, below, gap, hasTitle, hasBoldHeader) => {
      const [upper, lower] = [above, below].map(({ pairs, hasColons, valueLeft, gap }) => ({
        rows: hasColons ? addColons(pairs) : pairs,
        lefts: [0, valueLeft],
        gap,
      }))
      const title = { rows: hasTitle ? [['Charges']] : [], lefts: [0] }
      expect(extractRows(upper!, title, { ...TABLE, gap, hasBoldHeader }, lower!)).toContainEqual(ITEMS)
    }),
    { seed: 17, numRuns: 300 },
  )
})

test.each([
  ['a single pair', addColons(PAIRS.slice(0, 1)), [0, 100]],
  ["pairs in the table's columns", addColons(PAIRS), [0, 200]],
  ['pairs at the right margin', addColons(PAIRS.slice(0, 3)), [250, 350]],
  ['two pairs on each line', [addColons(PAIRS.slice(0, 2)).flat(), addColons(PAIRS.slice(2)).flat()], LEFTS],
  ['labels and values without a gap', [['Terms: Net 30', 'Order: 4471']], [0, 250]],
])('separates a table from %s', (_, rows, lefts) => {
  expect(extractRows({ rows, lefts }, TABLE)).toContainEqual(ITEMS)
  expect(extractRows(TABLE, { rows, lefts })).toContainEqual(ITEMS)
})

test('keeps a wrapped header that is directly below a key-value block', () => {
  const rows = [['', '', 'Unit'], ITEMS[0]!.with(2, 'price'), ...ITEMS.slice(1)]
  expect(extractRows({ rows: addColons(PAIRS), lefts: [0, 100] }, { rows, lefts: LEFTS })).toEqual([ITEMS])
})

test('separates a table without a header from the key-value block above it', () => {
  const rows = ITEMS.slice(1)
  expect(extractRows({ rows: addColons(PAIRS), lefts: [0, 100] }, { rows, lefts: LEFTS })).toEqual([rows])
})

test('keeps the totals in the table, without the key-value block below them', () => {
  const rows = [...ITEMS, ['', '', 'Total:', 'USD 3,110.00']]
  expect(extractRows({ rows, lefts: LEFTS }, { rows: addColons(PAIRS), lefts: [0, 100] })).toEqual([rows])
})

test('separates stacked tables with different columns, but not sections with the same columns', () => {
  const taxes = [
    ['Tax', 'Base', 'Due'],
    ['State', '$3,110.00', '$186.60'],
  ]
  expect(extractRows(TABLE, { rows: taxes, lefts: [0, 120, 250], gap: 12 })).toEqual([ITEMS, taxes])
  expect(extractRows(TABLE, { ...TABLE, gap: 12 })).toEqual([[...ITEMS, ...ITEMS]])
})

test('joins a header to rows that start several lines below it', () => {
  expect(
    extractRows({ rows: ITEMS.slice(0, 1), lefts: LEFTS }, { rows: ITEMS.slice(1), lefts: LEFTS, gap: 35 }),
  ).toEqual([ITEMS])
})

test("joins indented lines to their item's description", () => {
  const details = { rows: [['North site'], ['Code 10-02']], lefts: [10] }
  const blocks = ITEMS.slice(1).flatMap((row) => [{ rows: [row], lefts: LEFTS }, details])
  expect(extractRows({ rows: ITEMS.slice(0, 1), lefts: LEFTS }, ...blocks)).toEqual([
    [ITEMS[0], ...ITEMS.slice(1).map((row) => row.with(0, `${row[0]} North site Code 10-02`))],
  ])
})

test('separates a ruled table from the key-value blocks that share its border', () => {
  const pairs = { rows: addColons(PAIRS.slice(0, 2)), lefts: [0, 100] }
  const blocks = [pairs, TABLE, pairs]
  const rowLefts = blocks.flatMap(({ rows, lefts }) => rows.map(() => lefts))
  const getEdge = (row: number) => (row + 1) * LINE_HEIGHT - 2
  const rules: Rules = {
    horizontal: range(rowLefts.length + 1).map((row) => ({ position: getEdge(row), start: -4, end: 496 })),
    vertical: rowLefts.flatMap((lefts, row) =>
      [...lefts, 500].map((left) => ({ position: left - 4, start: getEdge(row), end: getEdge(row + 1) })),
    ),
  }
  expect(findRuledTables(layOutBlocks(blocks), rules).grids.map(toTextRows)).toEqual([pairs.rows, ITEMS, pairs.rows])
})
