import { sumBy } from 'es-toolkit'
import type { Block, PageLayout, Span } from '../../core/page.ts'
import type { ExtractedWord } from '../extracted-page.ts'
import { addChoiceFields } from './choices.ts'
import { splitColumns } from './columns.ts'
import { findFields } from './fields.ts'
import { groupRows, type Row } from './rows.ts'
import { chainWords, type Run } from './runs.ts'
import { splitAtColons, splitAtColumns } from './split-cells.ts'
import { splitRange } from './split-ranges.ts'

/** Part of the fingerprint of stored pages: increment it when the same words would be laid out differently. */
export const LAYOUT_VERSION = 2

const MIN_PROSE_WORDS = 9
const NEARBY_ROWS = 2
// In line heights.
const MAX_PROSE_GAP = 2
const GAP_BETWEEN_BLOCKS = 0.7

/** Finds a page's reading order, lines, cells, blocks and fields from its word positions. */
export function analyseLayout(words: readonly ExtractedWord[]): PageLayout {
  const layout: PageLayout = { words: [], lines: [], cells: [], blocks: [], fields: [] }
  for (const region of splitColumns(chainWords(words.flatMap(splitRange)))) {
    const rows = groupRows(region)
    const getNearbyRows = (index: number): Row[] =>
      rows.slice(Math.max(0, index - NEARBY_ROWS), index + NEARBY_ROWS + 1)
    addRegion(
      layout,
      rows.map((row, index) =>
        splitAtColons(row.length === 1 && isProse(row) ? row : splitAtColumns(row, getNearbyRows(index))),
      ),
    )
  }
  return addChoiceFields(layout)
}

function addRegion(layout: PageLayout, rows: readonly Row[]): void {
  const spans = new Map<Run, Span>()
  for (const [index, row] of rows.entries()) {
    const from = layout.words.length
    for (const cell of row) {
      const span = { from: layout.words.length, to: layout.words.length + cell.words.length }
      for (const { frame: _, ...word } of cell.words) layout.words.push(word)
      layout.cells.push(span)
      spans.set(cell, span)
    }
    const to = layout.words.length
    layout.lines.push({ from, to })
    const kind: Block['kind'] = row.length > 1 && !isProse(row) ? 'table' : 'prose'
    const block = layout.blocks.at(-1)
    if (index > 0 && block?.kind === kind && (kind === 'table' || continuesBlock(rows[index - 1]![0]!, row[0]!)))
      block.to = to
    else layout.blocks.push({ from, to, kind })
  }
  for (const field of findFields(rows, (run) => spans.get(run)!, isProse)) layout.fields.push(field)
}

function isProse(row: Row): boolean {
  if (sumBy(row, (cell) => cell.words.length) < MIN_PROSE_WORDS) return false
  const words = row.flatMap((cell) => cell.words)
  // The first gap may follow a clause's number or a bullet.
  const gaps = row.slice(1).map((cell, index) => (cell.left - row[index]!.right) / cell.lineHeight)
  const inner = /\p{L}{4}/u.test(words[0]!.text) || row[0]!.words.length > 1 ? gaps : gaps.slice(1)
  const hasEnoughWords = words.filter(({ text }) => /\p{L}{2}/u.test(text)).length >= MIN_PROSE_WORDS
  return hasEnoughWords && row.length <= words.length / 3 && inner.every((gap) => gap < MAX_PROSE_GAP)
}

function continuesBlock(upper: Run, lower: Run): boolean {
  const sameSize = Math.abs(upper.lineHeight - lower.lineHeight) < 0.2 * upper.lineHeight
  return sameSize && lower.top - upper.bottom < GAP_BETWEEN_BLOCKS * upper.lineHeight
}
