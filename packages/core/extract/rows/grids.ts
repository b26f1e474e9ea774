import { maxBy, range } from 'es-toolkit'
import { getSpanBox, getSpanText, type NumberedPage, type Span } from '../../page.ts'
import { getOverlap, type Interval } from '../../tables/geometry.ts'
import type { PageTable } from '../../tables/page-tables.ts'
import { classifyValue, type ValueKind } from '../value-kinds.ts'
import type { ExtractContext } from '../weights.ts'

/** The interval is in column indexes in a table, and in fractions of the page's width in lines. */
export type GridCell = Interval & { text: string; kind: ValueKind; page: NumberedPage; spans: Span[] }

/** A cell or nothing for each column. */
export type Row = (GridCell | undefined)[]

export type Grid = { source: 'table' | 'lines'; rows: GridCell[][] }

/**
 * The tables of the selected pages, joined across pages, then all their lines as one more grid. The lines have the rows
 * of a table that was not detected, or that was split from its headings.
 */
export async function loadGrids({ documents, signal }: ExtractContext): Promise<Grid[]> {
  const tables: Grid[] = []
  const lines: GridCell[][] = []
  for (const pageNumber of documents.selectedPages) {
    signal?.throwIfAborted()
    const page = await documents.loadPage(pageNumber)
    for (const table of documents.getTables(pageNumber)) {
      const rows = listTableRows(table, page)
      const previous = tables.at(-1)
      if (table.start && previous?.rows.at(-1)?.[0]?.page.number === pageNumber - 1) previous.rows.push(...rows)
      else if (rows.length > 0) tables.push({ source: 'table', rows })
    }
    lines.push(...listLineRows(page))
  }
  return [...tables, { source: 'lines', rows: lines }]
}

function listTableRows({ cells, cellSpans }: PageTable, page: NumberedPage): GridCell[][] {
  return Array.from(Map.groupBy(cells.entries(), ([, { row }]) => row).values(), (row) =>
    row.map(([index, { column, columnSpan, text }]) => ({
      left: column,
      right: column + columnSpan,
      text,
      kind: classifyValue(text),
      page,
      spans: cellSpans[index]!,
    })),
  )
}

function listLineRows(page: NumberedPage): GridCell[][] {
  let lineIndex = 0
  const lines = Map.groupBy(page.cells, ({ from }) => {
    while (lineIndex < page.lines.length - 1 && page.lines[lineIndex]!.to <= from) lineIndex++
    return lineIndex
  })
  return Array.from(lines.values(), (spans) => spans.map((span) => createLineCell(page, span)))
}

function createLineCell(page: NumberedPage, span: Span): GridCell {
  const { left, width } = getSpanBox(page, span)
  const text = getSpanText(page.words, span)
  return { left, right: left + width, text, kind: classifyValue(text), page, spans: [span] }
}

/** Splits a cell of the lines between the `columns` that it overlaps. Layout joins words that a narrow gap separates. */
export function splitCell(cell: GridCell, columns: readonly Interval[]): GridCell[] {
  const { page, spans } = cell
  const overlapping = columns.filter((column) => getOverlap(column, cell) > 0)
  if (overlapping.length < 2) return [cell]
  const groups = Map.groupBy(range(spans[0]!.from, spans[0]!.to), (index) => {
    const { left, width } = page.words[index]!.box
    return maxBy(overlapping, (column) => getOverlap(column, { left, right: left + width }))
  })
  return Array.from(groups.values(), (indexes) => createLineCell(page, { from: indexes[0]!, to: indexes.at(-1)! + 1 }))
}

/** Both cells are on the same page. */
export function joinCells(first: GridCell, second: GridCell): GridCell {
  const text = `${first.text} ${second.text}`
  return {
    left: Math.min(first.left, second.left),
    right: Math.max(first.right, second.right),
    text,
    kind: classifyValue(text),
    page: first.page,
    spans: [...first.spans, ...second.spans],
  }
}
