import { maxBy } from 'es-toolkit'
import { getSpanText, type Page, type Span } from '../../../page.ts'

const MAX_LABEL_WORDS = 12
// In heights of the value's first word.
const MAX_DISTANCE_ABOVE = 3
const MAX_ROW_OFFSET = 0.6
// Bounds the search, in cells before and after the value in reading order.
const MAX_CELL_DISTANCE = 40

/**
 * The cells that may name the value at `span`: those to its left, and the nearest one above it. The layout gives a value
 * one row label, which in a line item is often its quantity or its unit.
 */
export function findNearbyLabels({ words, cells }: Page, span: Span): string[] {
  const { left, top, width, height } = words[span.from]!.box
  const cellIndex = cells.findIndex(({ to }) => to > span.from)
  const labels = cells
    .slice(Math.max(0, cellIndex - MAX_CELL_DISTANCE), cellIndex + MAX_CELL_DISTANCE)
    .filter(({ from, to }) => to - from <= MAX_LABEL_WORDS && (to <= span.from || from >= span.to))
    .map((cell) => {
      const [first, last] = [words[cell.from]!.box, words[cell.to - 1]!.box]
      const rise = (top - first.top) / height
      return { text: getSpanText(words, cell), left: first.left, right: last.left + last.width, rise }
    })
    .filter(({ text }) => /\p{L}{3}/u.test(text))
  const inRow = labels.filter((label) => Math.abs(label.rise) < MAX_ROW_OFFSET && label.left < left)
  const above = labels.filter(
    (label) =>
      label.rise >= MAX_ROW_OFFSET &&
      label.rise < MAX_DISTANCE_ABOVE &&
      label.left < left + width &&
      label.right > left,
  )
  return [...inRow, maxBy(above, ({ rise }) => -rise) ?? []].flat().map(({ text }) => text)
}
