import {
  containsCentre,
  getBounds,
  getCentreY,
  RULE_TOLERANCE,
  type Rule,
  type Rules,
  type TextBox,
} from './geometry.ts'
import { countMultiCellRows, type Grid } from './grid.ts'
import { buildRuledGrid, type Lattice } from './ruled-grid.ts'
import { splitRuledGrid } from './split-ruled-grid.ts'
import { countColumns, countRows } from './table.ts'
import { groupLines, isAmount } from './text-lines.ts'

const MIN_FILLED_SHARE = 0.35
const MAX_RULED_HEADER_ROWS = 3
const MAX_CROSSED_SHARE = 0.1
// A larger lattice is graph paper or a drawing.
const MAX_SLOTS = 20_000

/** Finds the tables that intersecting rules draw. `remaining` has the words outside them. */
export function findRuledTables(words: readonly TextBox[], rules: Rules): { grids: Grid[]; remaining: Set<TextBox> } {
  const remaining = new Set(words)
  const grids: Grid[] = []
  // Smallest first, so that a table takes its words before a border around it does.
  for (const lattice of findLattices(rules).sort((a, b) => a.bottom - a.top - (b.bottom - b.top))) {
    const inside = [...remaining].filter((word) => containsCentre(lattice, word))
    if (inside.length < 4 || countCrossedWords(inside, lattice) > MAX_CROSSED_SHARE * inside.length) continue
    const grid = buildRuledGrid(lattice, inside)
    if (!isPlausibleTable(grid, lattice) || isHeaderOnly(grid, lattice, words)) continue
    grids.push(...splitRuledGrid(grid))
    for (const word of inside) remaining.delete(word)
  }
  return { grids, remaining }
}

function findLattices({ horizontal, vertical }: Rules): Lattice[] {
  const unvisited = { horizontal: new Set(horizontal), vertical: new Set(vertical) }
  const lattices: Lattice[] = []
  for (const seed of unvisited.vertical) {
    unvisited.vertical.delete(seed)
    const component: Rules = { horizontal: [], vertical: [seed] }
    // The array grows during the iteration: this is a breadth-first search.
    for (const rule of component.vertical) {
      for (const crossing of takeIntersecting(rule, unvisited.horizontal)) {
        component.horizontal.push(crossing)
        component.vertical.push(...takeIntersecting(crossing, unvisited.vertical))
      }
    }
    const bounds = getBounds([
      ...component.horizontal.map(({ position, start, end }) => ({
        left: start,
        right: end,
        top: position,
        bottom: position,
      })),
      ...component.vertical.map(({ position, start, end }) => ({
        left: position,
        right: position,
        top: start,
        bottom: end,
      })),
    ])
    const hasInnerRule = component.vertical.some(
      ({ position }) => position > bounds.left + 2 * RULE_TOLERANCE && position < bounds.right - 2 * RULE_TOLERANCE,
    )
    const slotCount = countPositions(component.horizontal) * countPositions(component.vertical)
    if (hasInnerRule && component.horizontal.length > 0 && slotCount <= MAX_SLOTS)
      lattices.push({ ...component, ...bounds })
  }
  return lattices
}

function countPositions(rules: readonly Rule[]): number {
  return new Set(rules.map(({ position }) => position)).size
}

/** Removes the perpendicular rules that touch `rule` from `candidates`, and returns them. */
function takeIntersecting(rule: Rule, candidates: Set<Rule>): Rule[] {
  const reaches = (a: Rule, b: Rule): boolean =>
    b.position >= a.start - RULE_TOLERANCE && b.position <= a.end + RULE_TOLERANCE
  const intersecting = [...candidates].filter((other) => reaches(rule, other) && reaches(other, rule))
  for (const other of intersecting) candidates.delete(other)
  return intersecting
}

/** The lines of a chart run through its labels, and those of a table don't. */
function countCrossedWords(words: readonly TextBox[], { vertical }: Rules): number {
  return words.filter((word) =>
    vertical.some(
      ({ position, start, end }) =>
        position > word.left + word.size / 2 &&
        position < word.right - word.size / 2 &&
        start < getCentreY(word) &&
        getCentreY(word) < end,
    ),
  ).length
}

/** Whether only the header of a table is ruled. Alignment then finds the whole table. */
function isHeaderOnly({ cells }: Grid, lattice: Lattice, words: readonly TextBox[]): boolean {
  if (countRows(cells) > MAX_RULED_HEADER_ROWS || cells.some(({ text }) => isAmount(text))) return false
  const below = words.filter((word) =>
    containsCentre({ ...lattice, top: lattice.bottom, bottom: lattice.bottom + 2 * word.size }, word),
  )
  return groupLines(below).some(({ segments }) => segments.length > Math.max(1, countColumns(cells) / 2))
}

function isPlausibleTable(grid: Grid, lattice: Lattice): boolean {
  const { cells } = grid
  const [rowCount, columnCount] = [countRows(cells), countColumns(cells)]
  const filledCount = cells.reduce((sum, { rowSpan, columnSpan }) => sum + rowSpan * columnSpan, 0)
  // The bars of a chart make many edges that bound no text.
  const hasUnusedEdges =
    countPositions(lattice.vertical) > 3 * columnCount + 2 || countPositions(lattice.horizontal) > 3 * rowCount + 2
  return countMultiCellRows(grid) >= 2 && filledCount >= MIN_FILLED_SHARE * rowCount * columnCount && !hasUnusedEdges
}
