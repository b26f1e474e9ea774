import { type Field, overlaps, type Page } from '../page.ts'
import { isNumericTable, type LabelledCell, type LocatedCell, listLabelledCells } from './labelled-cells.ts'
import type { ContinuedTable } from './load-page-tables.ts'
import { countColumns, countRows } from './table.ts'
import { isAmount } from './text-lines.ts'

const MIN_COLUMNS = 3
const MIN_BODY_ROWS = 2
const MAX_LABEL_WORDS = 24
const MAX_LABEL_COLUMNS = 3
const MIN_HEADED_SHARE = 0.8
const CHECK_BOX = /\[(?:un)?checked\]|[☐☑☒◉]/

/** The page's fields, with those of each data table's cells taken from its grid and not from the words' positions. */
export function mergeTableFields(page: Page, tables: readonly ContinuedTable[]): Field[] {
  // A sheet's fields already come from its cells.
  if (page.source?.cells) return page.fields
  const gridFields = tables.flatMap((table) => {
    const cells = listLabelledCells(table)
    // In a table of amounts, the first column has only labels.
    const firstColumn = Number(isNumericTable(table))
    return isDataTable(table, cells) ? cells.filter(({ column }) => column >= firstColumn).flatMap(createFields) : []
  })
  if (gridFields.length === 0) return page.fields
  const isInGrid = new Uint8Array(page.words.length)
  for (const { value, wrapped = [] } of gridFields)
    for (const { from, to } of [value, ...wrapped]) isInGrid.fill(1, from, to)
  // A label inside a cell, as in "Ref: 12", still names the rest of that cell.
  const isInsideCell = ({ value, left }: Field): boolean =>
    left !== undefined &&
    left.to === value.from &&
    gridFields.some((field) => overlaps(field.value, left) && overlaps(field.value, value))
  const kept = page.fields.filter((field) => !isInGrid[field.value.from] || isInsideCell(field))
  return [...kept, ...gridFields].sort((a, b) => a.value.from - b.value.from)
}

/** A form also has a grid, but its labels are beside or above single values, and positions pair those better. */
function isDataTable(table: ContinuedTable, cells: readonly LabelledCell[]): boolean {
  const values = cells.filter(({ column }) => column > 0)
  return (
    countColumns(table.cells) >= MIN_COLUMNS &&
    countRows(table.cells) - table.headerRowCount >= (table.start ? 1 : MIN_BODY_ROWS) &&
    values.filter(({ headers }) => headers.length > 0).length >= MIN_HEADED_SHARE * values.length &&
    !values.some(
      ({ text, before }) => text.endsWith(':') || CHECK_BOX.test(text) || before.at(-1)?.text.endsWith(':'),
    ) &&
    values.every(({ headers }) => headers.every(isLabel))
  )
}

function isLabel({ text }: LocatedCell): boolean {
  return text.split(' ').length <= MAX_LABEL_WORDS
}

function createFields({ spans: [value, ...wrapped], before, headers, section, column }: LabelledCell): Field[] {
  if (headers.length === 0) return []
  const inheritedHeader = headers.flatMap(({ spans, text }) => (spans.length === 0 ? text : [])).join(' ')
  const field: Field = {
    value: value!,
    below: [],
    above: headers.flatMap(({ spans }) => spans),
    ...(wrapped.length > 0 && { wrapped }),
    ...(inheritedHeader && { inheritedHeader }),
  }
  const heading = section && isLabel(section) ? section.spans[0] : undefined
  const labels = before
    .slice(0, MAX_LABEL_COLUMNS)
    .filter((cell) => isLabel(cell) && (cell.column === 0 || (/\p{L}{2}/u.test(cell.text) && !isAmount(cell.text))))
  // The total of a section's rows may have no label of its own.
  if (labels.length === 0) return [{ ...field, left: column > 0 ? heading : undefined }]
  // A heading that is merged across rows names none of them by itself, so it qualifies their own labels.
  const merged = labels.slice(0, -1).filter(({ rowSpan }) => rowSpan > 1)
  return labels
    .filter((label) => !merged.includes(label))
    .map((label) => {
      const rowLabel = [...merged.filter((other) => other.column < label.column), label].flatMap(({ spans }) => spans)
      return { ...field, left: label.spans[0], section: heading, ...(rowLabel.length > 1 && { rowLabel }) }
    })
}
