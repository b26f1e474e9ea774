import { maxBy, range } from 'es-toolkit'
import { getOverlap, type Interval } from '../../tables/geometry.ts'
import { isNumericKind } from '../value-kinds.ts'
import type { ExtractContext } from '../weights.ts'
import { type Grid, type GridCell, joinCells, type Row, splitCell } from './grids.ts'
import { selectItemRows } from './item-rows.ts'
import { splitLeadingCounts } from './split-leading-counts.ts'

/** One interpretation of a run of a grid's rows as a table. Those of the same run have the same `body`. */
export type Section = {
  grid: Grid
  body: readonly GridCell[][]
  /** The line above the headings. */
  caption: string
  /** Empty strings if the rows have no headings. */
  headings: string[]
  /** Without totals, notes and page furniture. */
  rows: Row[]
}

type Run = { before: GridCell[][]; body: GridCell[][] }

const MAX_HEADING_WORDS = 6
const MAX_ROWS_ABOVE = 4
const MAX_COLUMNS = 40

/** Splits `grid` at its heading rows, and returns each plausible choice of headings for each run of rows. */
export function findSections(grid: Grid, context: ExtractContext): Section[] {
  const isAllText = grid.source === 'table' && grid.rows.filter(isDataRow).length < grid.rows.length / 3
  const runs = [
    ...splitRuns(grid.rows),
    ...(isAllText ? [{ before: grid.rows.slice(0, 1), body: grid.rows.slice(1) }] : []),
  ]
  return runs.flatMap(({ before, body }) =>
    listHeaders({ before: grid.source === 'lines' ? splitHeadings({ before, body }) : before, body }).flatMap(
      ({ columns, caption }) => {
        if (columns.length < 2 || columns.length > MAX_COLUMNS) return []
        const aligned = body.map((cells) => alignCells(cells, columns, grid))
        const texts = columns.map(({ text }) => text)
        const width = getRepeatWidth(texts)
        const rows = range(0, texts.length, width).flatMap((start) =>
          selectItemRows(
            aligned.map((row) => row.slice(start, start + width)),
            context,
          ),
        )
        return rows.length > 0
          ? [{ grid, body, caption, ...splitLeadingCounts({ headings: texts.slice(0, width), rows }) }]
          : []
      },
    ),
  )
}

/** A narrow table may be printed in several parts side by side. Returns the number of columns in one part. */
function getRepeatWidth(headings: readonly string[]): number {
  const width = headings.indexOf(headings[0]!, 1)
  const isRepeated = width > 1 && headings.every((text, index) => text === headings[index % width])
  return isRepeated && headings.length % width === 0 ? width : headings.length
}

function isFigure({ kind, text }: GridCell): boolean {
  return kind === 'date' || ((isNumericKind(kind) || kind === 'code') && /\d/.test(text) && !/^(19|20)\d\d$/.test(text))
}

function isDataRow(cells: readonly GridCell[]): boolean {
  return cells.length > 1 && cells.some(isFigure)
}

function isHeadingRow(cells: readonly GridCell[]): boolean {
  const labels = cells.filter(({ text }) => text.split(' ').length <= MAX_HEADING_WORDS && !text.endsWith(':'))
  return cells.length > 1 && !cells.some(isFigure) && labels.length > cells.length / 2
}

/** A run starts at a row of data, and ends before a heading row that has about as many cells as its rows. */
function splitRuns(rows: readonly GridCell[][]): Run[] {
  const runs: Run[] = []
  let run: (Run & { width: number; hasHeading: boolean }) | undefined
  let dataIndex = -1
  for (const [index, cells] of rows.entries()) {
    if (run && isHeadingRow(cells) && (!run.hasHeading || cells.length >= 0.6 * run.width)) run = undefined
    // Rows that have no headings end where the number of cells changes.
    const isNewShape = run && !run.hasHeading && (index - dataIndex > 2 || cells.length > run.width + 1)
    if ((!run || isNewShape) && isDataRow(cells)) {
      const before = rows.slice(Math.max(dataIndex + 1, index - MAX_ROWS_ABOVE), index)
      const headingWidths = before.filter(isHeadingRow).map(({ length }) => length)
      run = { before, body: [], width: Math.max(cells.length, ...headingWidths), hasHeading: headingWidths.length > 0 }
      runs.push(run)
    }
    if (isDataRow(cells)) dataIndex = index
    run?.body.push(cells)
  }
  return runs
}

/** Splits a heading that covers several figures of the first row. */
function splitHeadings({ before, body }: Run): GridCell[][] {
  const figures = body[0]!.filter(isFigure)
  return before.map((cells) => (isHeadingRow(cells) ? cells.flatMap((cell) => splitCell(cell, figures)) : cells))
}

/** Each heading row above the body, alone and stacked with its neighbour; and the widest row's columns, unnamed. */
function listHeaders({ before, body }: Run): { columns: (Interval & { text: string })[]; caption: string }[] {
  const getCaption = (index: number): string => (before[index]?.length === 1 ? before[index][0]!.text : '')
  const headers = before.flatMap((cells, index) => {
    if (!isHeadingRow(cells)) return []
    const stacks = [before.slice(index, index + 2), index > 0 ? before.slice(index - 1, index + 1) : []]
    return [
      { columns: cells, caption: getCaption(index - 1) || getCaption(index + 1) },
      ...stacks
        .filter((stack, order) => stack.length === 2 && (order === 0 || !isHeadingRow(stack[0]!)))
        .map(([upper, lower], order) => ({
          columns: stackHeadings(upper!, lower!),
          caption: getCaption(index - 1 - order),
        })),
    ]
  })
  const widest = maxBy(body.slice(0, MAX_ROWS_ABOVE), ({ length }) => length) ?? []
  const unnamed = widest.map(({ left, right }) => ({ left, right, text: '' }))
  // A column of the body that no heading covers, such as the row labels, is a column too.
  const completed = headers.map(({ columns, caption }) => {
    const extra = unnamed.length > columns.length ? unnamed : unnamed.slice(0, 0)
    const uncovered = extra.filter((cell) => columns.every((column) => getOverlap(column, cell) <= 0))
    const added = uncovered.slice(0, unnamed.length - columns.length)
    return { columns: [...columns, ...added].sort((a, b) => a.left - b.left), caption }
  })
  return [...completed, { columns: unnamed, caption: getCaption(before.length - 1) }]
}

function stackHeadings(upper: readonly GridCell[], lower: readonly GridCell[]): GridCell[] {
  const stacked = lower.map((cell) => {
    const above = upper.find((other) => getOverlap(other, cell) > 0)
    return above ? { ...cell, text: `${above.text} ${cell.text}` } : cell
  })
  const alone = upper.filter((cell) => lower.every((other) => getOverlap(other, cell) <= 0))
  return [...stacked, ...alone].sort((a, b) => a.left - b.left)
}

/** Assigns each cell to the column that it overlaps most, or is nearest to. */
function alignCells(line: readonly GridCell[], columns: readonly Interval[], { source }: Grid): Row {
  const canSplit = source === 'lines' && line.length > 1 && line.length < columns.length
  const cells = line.flatMap((cell) => {
    const freeColumns = columns.filter((column) =>
      line.every((other) => other === cell || getOverlap(column, other) <= 0),
    )
    const parts = canSplit ? splitCell(cell, freeColumns) : []
    return parts.some(isFigure) ? parts : [cell]
  })
  const indexes = cells.map((cell) => columns.indexOf(maxBy(columns, (column) => getOverlap(column, cell))!))
  // Headings are often centred or aligned differently from their values, so a full row is taken in order.
  const isFull = cells.length === columns.length && indexes.every((column, index) => Math.abs(column - index) <= 1)
  if (isFull && source === 'lines') return [...cells]
  const row: Row = columns.map(() => undefined)
  for (const [index, cell] of cells.entries()) {
    const previous = row[indexes[index]!]
    row[indexes[index]!] = previous ? joinCells(previous, cell) : cell
  }
  return row
}
