import { clamp, maxBy, sumBy } from 'es-toolkit'
import { type Box, getSpanBox, getSpanText, type Page, type Span } from '../../../page.ts'
import type { Query } from '../../query/query.ts'
import { measureOverlap } from '../../query/term-overlap.ts'

// Fractions of the page's shorter side.
const WIDTH = 0.6
const HEIGHT = 0.36
const LEFT_MARGIN = 0.08
// A fraction of the region's height.
const TOP_MARGIN = 0.4
const MIN_RECALL = 0.3

/** The region around the cell that best matches the query. A value is usually to the right of its label or below it. */
export function getCropRegion(page: Page, query: Query): Box | undefined {
  const matches = page.cells.map((cell) => ({ cell, ...measureOverlap(query, getSpanText(page.words, cell)) }))
  const best = maxBy(matches, ({ recall, precision }) => recall + 0.3 * precision)
  if (!best || best.recall < MIN_RECALL || !isUpright(page)) return undefined
  const label = getSpanBox(page, best.cell)
  const side = Math.min(page.width, page.height)
  const [width, height] = [(WIDTH * side) / page.width, (HEIGHT * side) / page.height]
  return {
    left: clamp(label.left - (LEFT_MARGIN * side) / page.width, 0, 1 - width),
    top: clamp(label.top - TOP_MARGIN * height, 0, 1 - height),
    width,
    height,
  }
}

/** Whether the lines run from left to right on the displayed page. */
function isUpright({ words, lines }: Page): boolean {
  const sumDisplacement = (side: 'left' | 'top'): number =>
    sumBy(lines, ({ from, to }: Span) => words[to - 1]!.box[side] - words[from]!.box[side])
  return sumDisplacement('left') > Math.abs(sumDisplacement('top'))
}
