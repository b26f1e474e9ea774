import type { Field, PageLayout, PageMetadata, Span } from '../../core/page.ts'
import { findCell } from '../../core/page-location.ts'
import type { ExtractedWord } from '../extracted-page.ts'
import { analyseLayout } from '../layout/analyse-layout.ts'
import { splitRange } from '../layout/split-ranges.ts'

type Cell = { left: number; words: ExtractedWord[] }
type IndexedCell = Cell & { span: Span }

/** Two columns are as often labels and their values, which layout analysis pairs. */
const MIN_TABLE_COLUMNS = 3
/** A row's name is in one of its first cells: it may follow an ID or a category. */
const MAX_LABEL_COLUMNS = 3
const MAX_LABEL_WORDS = 24

/**
 * Lays out a sheet's page. Rows under a header take their fields from the known cells, since inferring them from
 * positions fails around empty, wrapped and text cells. Other rows, such as titles and forms, get layout analysis.
 */
export function analyseSheetLayout(words: readonly ExtractedWord[], page: PageMetadata): PageLayout {
  const layout: PageLayout = { words: [], lines: [], cells: [], blocks: [], fields: [] }
  let header: IndexedCell[][] = []
  let pendingWords: ExtractedWord[] = []
  let section: Span | undefined
  let wasHeader = false

  function flushPendingWords(): void {
    if (pendingWords.length === 0) return
    appendLayout(layout, analyseLayout(pendingWords))
    pendingWords = []
    const line = layout.lines.at(-1)
    section = line && line.to - line.from <= MAX_LABEL_WORDS ? line : undefined
  }

  for (const row of groupCells(words, page)) {
    // Only headers are typeset in bold.
    const isHeader = row.length > 1 && row[0]!.words[0]!.bold === true
    if (isHeader && !wasHeader) header = []
    wasHeader = isHeader
    const columnCount = Math.max(isHeader ? row.length : 0, ...header.map(({ length }) => length))
    if (row.length === 1 || columnCount < MIN_TABLE_COLUMNS) {
      pendingWords = pendingWords.concat(row.flatMap((cell) => cell.words))
      continue
    }
    flushPendingWords()
    const cells = appendRow(layout, row)
    if (isHeader) {
      header.push(cells)
      section = undefined
    } else layout.fields.push(...createFields(cells, header, section))
  }
  flushPendingWords()
  return layout
}

function groupCells(words: readonly ExtractedWord[], page: PageMetadata): Cell[][] {
  const anchors = Map.groupBy(words, ({ box }) => findCell(page, box))
  const rows = Map.groupBy(anchors, ([anchor]) => anchor?.[2])
  return [...rows.values()].map((row) =>
    row.map(([anchor, cellWords]) => ({ left: anchor?.[1] ?? 0, words: cellWords })),
  )
}

function appendRow(layout: PageLayout, row: readonly Cell[]): IndexedCell[] {
  const from = layout.words.length
  const cells = row.map((cell) => {
    const start = layout.words.length
    for (const { frame: _, ...word } of cell.words.flatMap(splitRange)) layout.words.push(word)
    return { ...cell, span: { from: start, to: layout.words.length } }
  })
  const to = layout.words.length
  layout.cells.push(...cells.map(({ span }) => span))
  layout.lines.push({ from, to })
  const block = layout.blocks.at(-1)
  if (block?.kind === 'table') block.to = to
  else layout.blocks.push({ from, to, kind: 'table' })
  return cells
}

function createFields(row: readonly IndexedCell[], header: readonly IndexedCell[][], section?: Span): Field[] {
  const labels = row
    .slice(0, MAX_LABEL_COLUMNS)
    .filter(({ words }, index) => words.length <= MAX_LABEL_WORDS && (index === 0 || /^\p{L}{2}/u.test(words[0]!.text)))
  return row.flatMap((cell) => {
    const above = header.flatMap((cells) => cells.find(({ left }) => left === cell.left)?.span ?? [])
    const field = { value: cell.span, below: [], above, section }
    const before = labels.filter(({ left }) => left < cell.left)
    if (before.length > 0) return before.map(({ span }) => ({ ...field, left: span }))
    return above.length > 0 ? [field] : []
  })
}

function appendLayout(layout: PageLayout, other: PageLayout): void {
  const offset = layout.words.length
  const shiftSpan = <T extends Span>(span: T): T => ({ ...span, from: span.from + offset, to: span.to + offset })
  layout.words = layout.words.concat(other.words)
  layout.lines.push(...other.lines.map(shiftSpan))
  layout.cells.push(...other.cells.map(shiftSpan))
  layout.blocks.push(...other.blocks.map(shiftSpan))
  for (const { value, below, left, above, section } of other.fields) {
    layout.fields.push({
      value: shiftSpan(value),
      below: below.map(shiftSpan),
      left: left && shiftSpan(left),
      above: above.map(shiftSpan),
      section: section && shiftSpan(section),
    })
  }
}
