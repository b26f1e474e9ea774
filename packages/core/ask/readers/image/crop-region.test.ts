import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import type { Page } from '../../../page.ts'
import type { Query } from '../../query/query.ts'
import { getCropRegion } from './crop-region.ts'

const query = { terms: [{ text: 'total', idf: 1, isInDocuments: true, isName: false }] } as Query

/** One line of two words, the second at `offset` to the right of the first. */
function createPage(label: string, left: number, top: number, offset = 0.06, [width, height] = [850, 1100]) {
  const words = [label, '12'].map((text, index) => ({
    text,
    size: 10,
    box: { left: left + index * offset, top, width: 0.05, height: 0.01 },
  }))
  const cells = words.map((_, from) => ({ from, to: from + 1 }))
  return { width, height, words, cells, lines: [{ from: 0, to: 2 }] } as Page
}

test("the region is within the page and contains the label's start", async () => {
  const [coordinate, side] = [fc.double({ min: 0, max: 0.85, noNaN: true }), fc.integer({ min: 200, max: 4000 })]
  const property = fc.property(coordinate, coordinate, fc.tuple(side, side), (left, top, size) => {
    const box = getCropRegion(createPage('Total', left, top, 0.06, size), query)!
    expect(Math.min(box.left, box.top, left - box.left, top - box.top)).toBeGreaterThanOrEqual(0)
    expect(Math.max(box.left + box.width, box.top + box.height)).toBeLessThanOrEqual(1 + 1e-9)
    expect(Math.min(box.left + box.width - left, box.top + box.height - top)).toBeGreaterThan(0)
  })
  await fc.assert(property)
})

test("there is no region if the page lacks the query's terms or is upside down", () => {
  expect(getCropRegion(createPage('Weight', 0.5, 0.5), query)).toBeUndefined()
  expect(getCropRegion(createPage('Total', 0.5, 0.5, -0.06), query)).toBeUndefined()
})
