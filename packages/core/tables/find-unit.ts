import { overlaps, type Span } from '../page.ts'
import { parseUnit, type Unit } from '../values/parse-unit.ts'
import { listLabelledCells } from './labelled-cells.ts'
import type { ContinuedTable } from './load-page-tables.ts'
import type { TableCell } from './table.ts'

/** A caption's scale applies to totals of money, and not to a rate, a ratio or a count of people. */
const UNSCALED_LABEL =
  /%|\bper\b|\bpercent|\b(?:ratio|rate|margin|eps|headcount)\b|\bnumber of (?!.*shares)|^(?:\w+ )?employees$/i

/** The scale and currency of the table cell at `span`. Its own labels take precedence over the table's captions. */
export function findUnit(tables: readonly ContinuedTable[], span: Span): Unit {
  const table = tables.find(({ cellSpans }) => cellSpans.some((spans) => spans.some((part) => overlaps(part, span))))
  const bodyCells = table ? listLabelledCells(table) : []
  const cell = bodyCells.find(({ spans }) => spans.some((part) => overlaps(part, span)))
  if (!table || !cell || cell.column === 0) return {}
  const labels = [
    ...cell.before.filter(({ text }) => /\p{L}/u.test(text)),
    ...cell.headers.toReversed(),
    ...(cell.section ? [cell.section] : []),
  ].map(({ text }) => text)
  const { cells, captions } = table.start ?? table
  const firstBodyRow = table.start?.headerRowCount ?? bodyCells[0]!.row
  // The header's first column, and a leading row with one text, may also state the table's unit.
  const isAlone = ({ row, text }: TableCell): boolean =>
    cells.every((other) => other.row !== row || other.text === text)
  const notes = cells.filter((other) => other.row < firstBodyRow && (other.column === 0 || isAlone(other)))
  const ownUnits = labels.map(parseUnit)
  const isUnscaled = labels.some((label, index) => UNSCALED_LABEL.test(label) && !ownUnits[index]!.scale)
  const tableUnits = [...notes.map(({ text }) => text), ...table.captions, ...captions].map(parseUnit)
  // A label that gives a currency alone, as "Price (EUR)" does, is a complete unit.
  const stated = ownUnits.find(({ scale }) => scale) ?? ownUnits.find(({ currency }) => currency)
  if (isUnscaled) return { currency: stated?.currency }
  // A caption with a currency alone says nothing about a column of quantities.
  return stated ?? tableUnits.find(({ scale }) => scale) ?? {}
}
