import { clamp, sum } from 'es-toolkit/math'
import { measureText } from './fonts.ts'
import { BODY_SIZE, type Cell, MARGIN, type Row, TABLE_ROW_GAP, TEXT_WIDTH, type TextSegment } from './typeset.ts'

export type TableCell = { segments: TextSegment[]; column: number; columns: number; rows: number }

/** In ems. */
const GUTTER = 2

/** Gives each column room for its longest word, and distributes the rest by preferred width. A wide table gets a smaller font. */
export function layOutTable(table: TableCell[][]): Row[] {
  const minWidths: number[] = []
  const preferredWidths: number[] = []
  for (const { segments, column, columns } of table.flat()) {
    const lines = segments
      .map((segment) => segment.text)
      .join('')
      .split('\n')
    const getMaxWidth = (texts: string[]): number =>
      texts.reduce((max, text) => Math.max(max, measureText(text, true)), 0)
    const [word, line] = [
      Math.min(20, getMaxWidth(lines.flatMap((text) => text.split(/\s+/)))),
      Math.min(50, getMaxWidth(lines)),
    ]
    for (let index = column; index < column + columns; index++) {
      minWidths[index] = Math.max(minWidths[index] ?? 0, word / columns + GUTTER)
      preferredWidths[index] = Math.max(
        preferredWidths[index] ?? 0,
        columns === 1 ? line + GUTTER : 0,
        minWidths[index]!,
      )
    }
  }
  const size = Math.min(BODY_SIZE, TEXT_WIDTH / sum(minWidths))
  const fraction = clamp((TEXT_WIDTH / size - sum(minWidths)) / (sum(preferredWidths) - sum(minWidths) || 1), 0, 1)
  const edges = [0]
  for (const [index, width] of minWidths.entries())
    edges.push(edges[index]! + size * (width + fraction * (preferredWidths[index]! - width)))
  const positionCell = ({ segments, column, columns }: TableCell): Cell => ({
    left: edges[column]!,
    width: edges[column + columns]! - edges[column]! - GUTTER * size + 0.1,
    segments,
  })
  // The cells that cover the current row, each with the index of its first row.
  let covering: (TableCell & { row: number })[] = []
  return table.map((cells, index) => {
    covering = [
      ...covering.filter(({ row, rows }) => row + rows > index),
      ...cells.map((cell) => ({ ...cell, row: index })),
    ]
    const borders = covering.map(({ row, column, columns }) => ({
      left: MARGIN + edges[column]! - (GUTTER / 2) * size,
      right: MARGIN + edges[column + columns]! - (GUTTER / 2) * size,
      continues: row < index,
    }))
    return { cells: cells.map(positionCell), size, spaceBefore: (index === 0 ? 1.2 : TABLE_ROW_GAP) * size, borders }
  })
}
