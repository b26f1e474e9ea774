import { range, sum } from 'es-toolkit'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { layOutText } from '../testing/lay-out-text.ts'
import { buildAlignedGrid } from './aligned-grid.ts'
import type { Rule, TextBox } from './geometry.ts'
import type { Grid } from './grid.ts'
import { spanRowHeadings } from './row-headings.ts'
import { buildRuledGrid } from './ruled-grid.ts'
import { type TableCell, toTextRows } from './table.ts'
import { groupLines } from './text-lines.ts'

const PARAMETERS = { seed: 17, numRuns: 200 }
const [COLUMN_WIDTH, ROW_HEIGHT] = [100, 30]

/** Covers a grid with cells, each as large as its entry in `spans` and the free positions allow. */
function createTiling(rowCount: number, columnCount: number, spans: [number, number][]): TableCell[] {
  const nextFreeRow = new Array<number>(columnCount).fill(0)
  const cells: TableCell[] = []
  for (const row of range(rowCount)) {
    for (const column of range(columnCount)) {
      if (nextFreeRow[column]! > row) continue
      // The last row and column have no merged cells, so that a cell starts in every row and column.
      const [maxRowSpan, maxColumnSpan] =
        row === rowCount - 1 || column === columnCount - 1 ? [1, 1] : spans[cells.length]!
      const rowSpan = Math.max(1, Math.min(maxRowSpan, rowCount - 1 - row))
      let columnSpan = 1
      while (
        columnSpan < maxColumnSpan &&
        column + columnSpan < columnCount - 1 &&
        nextFreeRow[column + columnSpan] === row
      )
        columnSpan++
      nextFreeRow.fill(row + rowSpan, column, column + columnSpan)
      cells.push({ row, column, rowSpan, columnSpan, text: `Cell r${row}c${column}` })
    }
  }
  return cells
}

function expectValidGrid({ cells }: Grid, words: readonly TextBox[]): void {
  const positions = cells.flatMap(({ row, column, rowSpan, columnSpan }) =>
    range(row, row + rowSpan).flatMap((y) => range(column, column + columnSpan).map((x) => `${y} ${x}`)),
  )
  expect(new Set(positions).size).toBe(positions.length)
  expect(cells.every(({ rowSpan, columnSpan }) => rowSpan >= 1 && columnSpan >= 1)).toBe(true)
  expect(cells.flatMap(({ text }) => text.split(' ')).sort()).toEqual(words.map(({ text }) => text).sort())
}

const integer = (min: number, max: number) => fc.integer({ min, max })

test('a ruled grid recovers any tiling with merged and wrapped cells', async () => {
  const spans = fc.array(fc.tuple(integer(1, 3), integer(1, 3)), { minLength: 49, maxLength: 49 })
  await fc.assert(
    fc.property(integer(2, 7), integer(2, 7), spans, fc.boolean(), (rowCount, columnCount, spans, isWrapped) => {
      const expected = createTiling(rowCount, columnCount, spans)
      const [horizontal, vertical, words]: [Rule[], Rule[], TextBox[]] = [[], [], []]
      for (const { row, column, rowSpan, columnSpan, text } of expected) {
        const [left, top] = [column * COLUMN_WIDTH, row * ROW_HEIGHT]
        horizontal.push({ position: top, start: left, end: left + columnSpan * COLUMN_WIDTH })
        vertical.push({ position: left, start: top, end: top + rowSpan * ROW_HEIGHT })
        words.push(
          ...(isWrapped ? text.split(' ') : [text]).flatMap((line, index) =>
            layOutText(line, left + 4, top + 3 + index * 12),
          ),
        )
      }
      const bounds = { left: 0, top: 0, right: columnCount * COLUMN_WIDTH, bottom: rowCount * ROW_HEIGHT }
      expect(buildRuledGrid({ ...bounds, horizontal, vertical }, words.reverse()).cells).toEqual(expected)
    }),
    PARAMETERS,
  )
})

test('an aligned grid recovers columns of any alignment, with empty cells and wrapped labels', async () => {
  const amount = fc.option(
    integer(1, 999_999).map((value) => value.toLocaleString('en-US')),
    { nil: '', freq: 6 },
  )
  const rows = fc.array(
    fc.record({ amounts: fc.array(amount, { minLength: 5, maxLength: 5 }), isWrapped: fc.boolean() }),
    { minLength: 2, maxLength: 12 },
  )
  const alignments = fc.array(fc.constantFrom(0, 0.5, 1), { minLength: 1, maxLength: 5 })
  await fc.assert(
    fc.property(rows, alignments, (rows, alignments) => {
      const expected = [
        ['Item', ...alignments.map((_, index) => `Region ${index}`)],
        ...rows.map(({ amounts, isWrapped }, index) => [
          `Product ${index}${isWrapped ? ' with parts' : ''}`,
          `${index}.5`,
          ...amounts.slice(1, alignments.length),
        ]),
      ]
      let top = 0
      const words = expected.flatMap(([label, ...values]) => {
        const lines = label!.split(/ (?=with)/)
        const cells = values.flatMap((text, index) =>
          layOutText(text, (index + 1) * COLUMN_WIDTH + alignments[index]! * (70 - text.length * 5), top),
        )
        const labelWords = lines.flatMap((line, index) => layOutText(line, 0, top + index * 12))
        top += lines.length * 12 + 2
        return [...labelWords, ...cells]
      })
      const grid = buildAlignedGrid(groupLines(words), [])
      expect(toTextRows(grid)).toEqual(expected)
      expect(grid.headerRowCount).toBe(1)
    }),
    PARAMETERS,
  )
})

test('an unruled row heading spans its group, whether it is beside the first row or centred', async () => {
  await fc.assert(
    fc.property(fc.array(integer(2, 5), { minLength: 2, maxLength: 5 }), fc.boolean(), (rowCounts, isCentred) => {
      const layOutRow = (texts: string[], row: number) =>
        texts.flatMap((text, column) => layOutText(text, column * COLUMN_WIDTH, row * 20))
      const expected = rowCounts.map((rowSpan, index) => ({
        row: 1 + sum(rowCounts.slice(0, index)),
        column: 0,
        rowSpan,
        columnSpan: 1,
        text: `Group ${index}`,
      }))
      const words = [
        ...layOutRow(['Group', 'Item', 'Price'], 0),
        ...range(1, sum(rowCounts) + 1).flatMap((row) => layOutRow(['', `Item ${row}`, `${row}.50`], row)),
        ...expected.flatMap(({ row, rowSpan, text }) => layOutRow([text], isCentred ? row + (rowSpan - 1) / 2 : row)),
      ]
      const { cells } = spanRowHeadings(buildAlignedGrid(groupLines(words), []))
      expect(cells.filter(({ row, column }) => row > 0 && column === 0)).toEqual(expected)
    }),
    PARAMETERS,
  )
})

test('for arbitrary words and rules, no cells overlap and each word is in exactly one cell', async () => {
  const text = fc.constantFrom('Total', 'net sales', '2024', '1,200', '3.5 4.5', 'A long merged heading', '$')
  const words = fc
    .array(fc.tuple(text, integer(0, 400), integer(0, 120)), { minLength: 1, maxLength: 40, size: 'max' })
    .map((entries) => entries.flatMap((entry) => layOutText(...entry)))
  const rules = (maxPosition: number, maxEnd: number) =>
    fc.array(
      fc
        .tuple(integer(0, maxPosition), integer(0, maxEnd), integer(0, maxEnd))
        .map(([position, a, b]) => ({ position, start: Math.min(a, b), end: Math.max(a, b) })),
    )
  await fc.assert(
    fc.property(words, rules(130, 500), rules(500, 130), (words, horizontal, vertical) => {
      expectValidGrid(spanRowHeadings(buildAlignedGrid(groupLines(words), horizontal)), words)
      expectValidGrid(buildRuledGrid({ left: 0, top: 0, right: 600, bottom: 140, horizontal, vertical }, words), words)
    }),
    { ...PARAMETERS, numRuns: 1000 },
  )
})
