import { median } from 'es-toolkit'
import type { Page, Span } from '../page.ts'
import { getBoxCentre } from './geometry.ts'

/** The lines that run in one direction. `angle` is clockwise in radians. */
export type TextDirection = { angle: number; lines: Span[] }

const QUARTER_TURN = Math.PI / 2
// A line whose cell wraps may appear to run downwards, so fewer lines than this are no evidence of a direction.
const MIN_LINES = 3
// In font sizes.
const MIN_LINE_LENGTH = 5

/** Groups a page's lines by direction. A stored page has no angles, so they are derived from the words' positions. */
export function groupLinesByDirection(page: Page): TextDirection[] {
  const angles = page.lines.map((line) => measureAngle(page, line))
  const measured = Map.groupBy(
    angles.filter((angle) => angle !== undefined),
    countTurns,
  )
  const maxCount = Math.max(0, ...measured.values().map(({ length }) => length))
  const isCommon = (angle: number | undefined): angle is number =>
    angle !== undefined && measured.get(countTurns(angle))!.length >= Math.min(MIN_LINES, maxCount)
  let turns = countTurns(angles.find(isCommon) ?? 0)
  const groups = Map.groupBy(page.lines.keys(), (index) => {
    // The lines of one direction are consecutive, so any other line takes the direction of the line before it.
    const angle = angles[index]
    if (isCommon(angle)) turns = countTurns(angle)
    return turns
  })
  return [...groups].map(([turnCount, indexes]) => {
    const skews = indexes
      .flatMap((index) => angles[index] ?? [])
      .map((angle) => angle - Math.round(angle / QUARTER_TURN) * QUARTER_TURN)
    const skew = page.origin === 'text' || skews.length === 0 ? 0 : median(skews)
    return { angle: turnCount * QUARTER_TURN + skew, lines: indexes.map((index) => page.lines[index]!) }
  })
}

function countTurns(angle: number): number {
  return (Math.round(angle / QUARTER_TURN) + 4) % 4
}

/** Undefined for a line that is too short to have a direction. */
function measureAngle(page: Page, { from, to }: Span): number | undefined {
  if (to - from < 2) return undefined
  const [first, last] = [getBoxCentre(page.words[from]!.box, page), getBoxCentre(page.words[to - 1]!.box, page)]
  const [x, y] = [last.x - first.x, last.y - first.y]
  return Math.hypot(x, y) < MIN_LINE_LENGTH * page.words[from]!.size ? undefined : Math.atan2(y, x)
}
