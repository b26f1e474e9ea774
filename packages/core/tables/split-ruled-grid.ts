import { findRuledBlockEnd } from './block-boundaries.ts'
import { getBounds } from './geometry.ts'
import { countMultiCellRows, createGrid, type Grid, type GridCell } from './grid.ts'
import { createSegment, type Line } from './text-lines.ts'

/** Separates a table from the key-value blocks that share its border. A part with fewer than two full rows is dropped. */
export function splitRuledGrid(grid: Grid): Grid[] {
  const cells = grid.cells.map((cell, index) => ({ ...cell, words: grid.cellWords[index]! }))
  // Every row of a grid has a cell that starts in it, so the indexes of `rows` are the row numbers.
  const rows = [...Map.groupBy(cells, ({ row }) => row).values()]
  const end = findRuledBlockEnd(rows.map(createRowLine))
  if (end === rows.length || cells.some(({ row, rowSpan }) => row < end && row + rowSpan > end)) return [grid]
  return [rows.slice(0, end), rows.slice(end)]
    .map((part) => createGrid(part.flat()))
    .filter((part) => countMultiCellRows(part) >= 2)
    .flatMap(splitRuledGrid)
}

function createRowLine(cells: readonly GridCell[]): Line {
  const segments = cells.map(({ words }) => createSegment(words))
  return { ...getBounds(segments), size: Math.max(...segments.map(({ size }) => size)), segments }
}
