import { median } from 'es-toolkit'
import type { Box, Page, Span } from '../page.ts'

export type Interval = { left: number; right: number }

/** In points, after the page is rotated so that its text is horizontal. y runs down. */
export type Rectangle = Interval & { top: number; bottom: number }

/** A word or a sequence of words. `size` is the font size. */
export type TextBox = Rectangle & { text: string; size: number; bold: boolean }

/** A word, with its index in the page's words. */
export type PageWord = TextBox & { index: number }

/** A ruling line at `position` on one axis, from `start` to `end` on the other. */
export type Rule = { position: number; start: number; end: number }

/** Each list is sorted by position. */
export type Rules = { horizontal: Rule[]; vertical: Rule[] }

/** In points. Ruling lines that are closer than this touch, or are one line. */
export const RULE_TOLERANCE = 3

// In points.
const LETTER_HEIGHT = 792

export const getCentreX = ({ left, right }: Interval): number => (left + right) / 2
export const getCentreY = ({ top, bottom }: Rectangle): number => (top + bottom) / 2
export const getWidth = ({ left, right }: Interval): number => right - left
/** Negative if there is a gap between the intervals. */
export const getOverlap = (a: Interval, b: Interval): number => Math.min(a.right, b.right) - Math.max(a.left, b.left)
export const getRuleOverlap = ({ start, end }: Rule, from: number, to: number): number =>
  Math.min(end, to) - Math.max(start, from)

export function getBounds(rectangles: readonly Rectangle[]): Rectangle {
  const bounds = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity }
  for (const { left, top, right, bottom } of rectangles) {
    bounds.left = Math.min(bounds.left, left)
    bounds.top = Math.min(bounds.top, top)
    bounds.right = Math.max(bounds.right, right)
    bounds.bottom = Math.max(bounds.bottom, bottom)
  }
  return bounds
}

export function containsCentre(outer: Rectangle, inner: Rectangle): boolean {
  const [x, y] = [getCentreX(inner), getCentreY(inner)]
  return x >= outer.left && x < outer.right && y >= outer.top && y < outer.bottom
}

/** Undoes the clockwise `angle` of the page's text. Returns the words of each of `lines`, and the page's rules. */
export function straightenLines(
  page: Page,
  lines: readonly Span[],
  angle: number,
): { lines: PageWord[][]; rules: Rules } {
  // An image's unit is the pixel, so a scan is scaled to the size of a letter page.
  const scale = page.origin === 'ocr' ? LETTER_HEIGHT / Math.max(page.width, page.height) : 1
  const size = { width: page.width * scale, height: page.height * scale }
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)]
  const isSideways = Math.abs(sin) > Math.abs(cos)
  const skew = Math.min(Math.abs(sin), Math.abs(cos))

  function rotateBox(box: Box, fontSize = 0): Rectangle {
    const { x, y } = getBoxCentre(box, size)
    const [centreX, centreY] = [x * cos + y * sin, y * cos - x * sin]
    const sides = [box.width * size.width, box.height * size.height] as const
    const [length, thickness] = isSideways ? [sides[1], sides[0]] : sides
    // Skew enlarges an axis-aligned bounding box.
    const width = Math.max(0, length - fontSize * skew)
    const height = Math.max(Math.min(fontSize, thickness), thickness - length * skew)
    return {
      left: centreX - width / 2,
      right: centreX + width / 2,
      top: centreY - height / 2,
      bottom: centreY + height / 2,
    }
  }

  const rules: Rules = { horizontal: [], vertical: [] }
  for (const box of page.rules ?? []) {
    const rectangle = rotateBox(box)
    const { left, top, right, bottom } = rectangle
    if (right - left > bottom - top) rules.horizontal.push({ position: getCentreY(rectangle), start: left, end: right })
    else rules.vertical.push({ position: getCentreX(rectangle), start: top, end: bottom })
  }
  return {
    lines: lines.map(({ from, to }) =>
      page.words.slice(from, to).map(({ text, box, bold = false, ...word }, offset) => ({
        ...rotateBox(box, word.size * scale),
        text,
        size: word.size * scale,
        bold,
        index: from + offset,
      })),
    ),
    rules: { horizontal: mergeRules(rules.horizontal), vertical: mergeRules(rules.vertical) },
  }
}

export function getBoxCentre(
  { left, top, width, height }: Box,
  page: Pick<Page, 'width' | 'height'>,
): { x: number; y: number } {
  return { x: (left + width / 2) * page.width, y: (top + height / 2) * page.height }
}

/** Snaps nearly collinear rules to one position, and joins those that touch. */
function mergeRules(rules: readonly Rule[]): Rule[] {
  const groups: Rule[][] = []
  for (const rule of rules.toSorted((a, b) => a.position - b.position)) {
    const group = groups.at(-1)
    if (group && rule.position - group[0]!.position <= RULE_TOLERANCE) group.push(rule)
    else groups.push([rule])
  }
  return groups.flatMap((group) => {
    const position = median(group.map((rule) => rule.position))
    const merged: Rule[] = []
    for (const { start, end } of group.sort((a, b) => a.start - b.start)) {
      const last = merged.at(-1)
      if (last && start <= last.end + RULE_TOLERANCE) last.end = Math.max(last.end, end)
      else merged.push({ position, start, end })
    }
    return merged.filter(({ start, end }) => end - start > 2 * RULE_TOLERANCE)
  })
}
