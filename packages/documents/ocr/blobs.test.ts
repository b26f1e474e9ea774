import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { findBlobs } from './blobs.ts'

const SIDE = 12

/** A reference implementation, by flood fill. */
function floodFill(ink: boolean[]) {
  const left = new Set([...ink.keys()].filter((index) => ink[index]))
  const blobs = []
  for (const seed of left) {
    const blob = [seed]
    left.delete(seed)
    for (const index of blob) {
      const touches = (other: number) =>
        Math.abs((other % SIDE) - (index % SIDE)) <= 1 &&
        Math.abs(Math.floor(other / SIDE) - Math.floor(index / SIDE)) <= 1
      for (const other of left) if (touches(other) && left.delete(other)) blob.push(other)
    }
    const [xs, ys] = [blob.map((index) => index % SIDE), blob.map((index) => Math.floor(index / SIDE))]
    blobs.push([Math.min(...xs), Math.min(...ys), Math.max(...xs) + 1, Math.max(...ys) + 1, blob.length])
  }
  return blobs.filter((blob) => blob[4]! > 2)
}

test('matches flood fill, for dark and light blobs', async () => {
  const pixels = fc.array(fc.constantFrom(0, 255, 255), { minLength: SIDE ** 2, maxLength: SIDE ** 2 })
  await fc.assert(
    fc.property(pixels, fc.boolean(), (shades, light) => {
      const blobs = findBlobs({ data: Uint8Array.from(shades), width: SIDE, height: SIDE }, 128, light)
      const found = blobs.map(({ left, top, right, bottom, pixels }) => [left, top, right, bottom, pixels])
      expect(found.sort()).toEqual(floodFill(shades.map((intensity) => intensity > 128 === light)).sort())
    }),
  )
})
