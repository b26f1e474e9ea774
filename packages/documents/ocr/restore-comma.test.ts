import { expect, test } from 'vitest'
import { fillFrame, WHITE } from './grey-image.ts'
import { restoreComma } from './restore-comma.ts'

/** Four digits as boxes that end at row 27, and a separator between the first two. */
function createStrip({ separatorBottom = 27, secondDigitBottom = 27 }) {
  const strip = { width: 80, height: 36, data: new Uint8Array(80 * 36).fill(WHITE) }
  for (const left of [4, 26, 42, 58]) fillFrame(strip, { left, right: left + 12, top: 7, bottom: 27 }, 0)
  fillFrame(strip, { left: 19, right: 22, top: 24, bottom: separatorBottom }, 0)
  fillFrame(strip, { left: 33, right: 36, top: 24, bottom: secondDigitBottom }, 0)
  return strip
}

test.each([
  ['a separator with a tail', '1.412', { separatorBottom: 30 }, '1,412'],
  ['a separator on the baseline', '1.412', {}, '1.412'],
  ['an old-style digit that descends', '1.412', { secondDigitBottom: 32 }, '1.412'],
  ['a fraction below one', '0.412', { separatorBottom: 30 }, '0.412'],
])('reads %s', (_, text, shape, expected) => {
  expect(restoreComma(text, createStrip(shape), { left: 0, right: 80, em: 28 })).toBe(expected)
})
