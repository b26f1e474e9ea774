import { uniq } from 'es-toolkit'
import { getSpanText, type Span } from '../../page.ts'
import { classifyValue } from '../value-kinds.ts'
import type { GridCell, Row } from './grids.ts'

type Columns = { headings: string[]; rows: Row[] }

const LEADING_COUNT = /^\d{1,2}(?: [x×])? (?=\p{L}{3})/iu
const MIN_COUNTED_SHARE = 0.8

/** Splits a first column of cells such as "2 Cappuccino", where only a space separates a count from a name. */
export function splitLeadingCounts({ headings, rows }: Columns): Columns {
  const names = rows.flatMap(([cell]) => (hasCount(cell) ? [cell.text.replace(LEADING_COUNT, '')] : []))
  // Names that repeat are the counts' unit.
  const nameCount = uniq(names).length
  if (nameCount < 2 || nameCount < MIN_COUNTED_SHARE * rows.length) return { headings, rows }
  return {
    headings: ['', ...headings],
    rows: rows.map(([cell, ...others]) => [...(hasCount(cell) ? splitCount(cell) : [undefined, cell]), ...others]),
  }
}

function hasCount(cell: GridCell | undefined): cell is GridCell {
  if (!cell || cell.kind === 'date' || cell.kind === 'period') return false
  return LEADING_COUNT.test(getSpanText(cell.page.words, cell.spans[0] ?? { from: 0, to: 0 }))
}

function splitCount(cell: GridCell): GridCell[] {
  const [{ from, to }, ...below] = cell.spans as [Span, ...Span[]]
  const hasSign = /^[x×]$/i.test(cell.page.words[from + 1]?.text ?? '')
  const nameSpans = [{ from: from + (hasSign ? 2 : 1), to }, ...below]
  return [[{ from, to: from + 1 }], nameSpans].map((spans) => {
    const text = spans.map((span) => getSpanText(cell.page.words, span)).join(' ')
    return { ...cell, text, kind: classifyValue(text), spans }
  })
}
