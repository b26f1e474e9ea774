import { expect } from 'vitest'
import type { Box } from '../../core/page.ts'

/** Each edge must lie within half a percent of the page, or a quarter of the text height, of the expected edge. */
export function expectBox(actual: Box | undefined, expected: Box): void {
  expect(actual).toBeDefined()
  const getEdges = ({ left, top, width, height }: Box): number[] => [left, top, left + width, top + height]
  const errors = getEdges(actual!).map((edge, index) => Math.abs(edge - getEdges(expected)[index]!))
  const tolerance = Math.max(0.005, Math.min(expected.width, expected.height) / 4)
  expect(Math.max(...errors), `${JSON.stringify(actual)} should be ${JSON.stringify(expected)}`).toBeLessThan(tolerance)
}
