import { minBy } from 'es-toolkit'
import { isFunctionWord } from '../../core/english/lexicon.ts'
import { createRun, getCentreY, getVerticalOverlap, type Run } from './runs.ts'

/** A row's cells, from left to right. A cell whose text wraps is one run. */
export type Row = Run[]

const MAX_CELL_LINES = 4
const MAX_CELL_LINE_WORDS = 9

/** Groups a region's runs, which are sorted by y, into rows. */
export function groupRows(runs: readonly Run[]): Row[] {
  const cells = joinWrapped(runs).sort((a, b) => a.level - b.level)
  const rows: { level: number; lineHeight: number; cells: Run[] }[] = []
  for (const { cell, level } of cells) {
    const row = rows.at(-1)
    if (row && level - row.level < 0.55 * Math.min(row.lineHeight, cell.lineHeight)) row.cells.push(cell)
    else rows.push({ level, lineHeight: cell.lineHeight, cells: [cell] })
  }
  return rows.map((row) => joinSigns(row.cells.sort((a, b) => a.left - b.left)))
}

/** Joins the lines of a wrapped cell, and gives each cell the height of the row that it belongs to. */
function joinWrapped(runs: readonly Run[]): { cell: Run; level: number }[] {
  const consumed = new Set<Run>()
  return runs.flatMap((first, index) => {
    if (consumed.has(first)) return []
    const near = findNearbyRuns(runs, index)
    const lines = [first]
    while (lines.length < MAX_CELL_LINES) {
      const next = near.find((run) => !consumed.has(run) && isWrappedLine(lines.at(-1)!, run, near))
      if (!next) break
      lines.push(next)
    }
    const cell = lines.length > 1 ? createRun(lines.flatMap((line) => line.words)) : first
    const beside = lines.length > 1 ? near.filter((run) => isBeside(run, cell)) : []
    const neighbour = minBy(beside, (run) => Math.abs(run.left - cell.right))
    if (!neighbour) return [{ cell: first, level: getCentreY(first) }]
    for (const line of lines) consumed.add(line)
    return [{ cell, level: getCentreY(neighbour) }]
  })
}

function findNearbyRuns(runs: readonly Run[], index: number): Run[] {
  const { top, lineHeight } = runs[index]!
  let [from, to] = [index, index]
  while (from > 0 && getCentreY(runs[from - 1]!) > top) from--
  while (to < runs.length && getCentreY(runs[to]!) < top + 1.5 * MAX_CELL_LINES * lineHeight) to++
  return runs.slice(from, to)
}

function isBeside(run: Run, cell: Run): boolean {
  return (run.left >= cell.right || run.right <= cell.left) && getVerticalOverlap(run, cell) > run.lineHeight / 2
}

function isWrappedLine(upper: Run, lower: Run, near: readonly Run[]): boolean {
  const height = upper.lineHeight
  const step = getCentreY(lower) - getCentreY(upper)
  if (step < 0.7 * height || step > 1.5 * height || Math.abs(lower.lineHeight - height) > 0.25 * height) return false
  const aligned =
    Math.abs(lower.left - upper.left) < 1.5 * height ||
    Math.abs(lower.left + lower.right - upper.left - upper.right) < height ||
    Math.abs(lower.right - upper.right) < 0.3 * height
  const last = upper.words.at(-1)!.text
  if (!aligned || upper.words.length > MAX_CELL_LINE_WORDS || /:$/.test(last)) return false

  const offsets = near
    .filter((run) => run.left >= upper.right && /\d/.test(run.words.at(-1)!.text))
    .map((run) => (getCentreY(run) - getCentreY(upper)) / step)
  const hasValueAt = (offset: number): boolean => offsets.some((found) => Math.abs(found - offset) < 0.25)
  if (hasValueAt(0) && hasValueAt(1)) return false
  // A value halfway between two lines belongs to both.
  if (hasValueAt(0.5) && !hasValueAt(0) && !hasValueAt(1)) return true
  return (
    /^\(?\p{Ll}/u.test(lower.words[0]!.text) ||
    /\p{L}[,/-]$|^&$/u.test(last) ||
    /^(and|of|or|the)$/.test(last) ||
    (offsets.length > 0 && isFunctionWord(last))
  )
}

/** Financial statements print a currency sign well to the left of its figure, and a percent sign or bracket to its right. */
function joinSigns(cells: readonly Run[]): Row {
  const row: Row = []
  for (const cell of cells) {
    const before = row.at(-1)
    const isLoneSign = (run: Run, sign: RegExp): boolean => run.words.length === 1 && sign.test(run.words[0]!.text)
    if (before && (isLoneSign(before, /^\p{Sc}$/u) || isLoneSign(cell, /^[%):]+$/))) {
      row[row.length - 1] = createRun([...before.words, ...cell.words])
    } else row.push(cell)
  }
  return row
}
