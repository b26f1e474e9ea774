import { expect, test } from 'vitest'
import { decodeFloat16, toFloat16 } from './float16.ts'

test('every finite float16 value is unchanged by a round trip', () => {
  const finite = Uint16Array.from({ length: 0x10000 }, (_, bits) => bits).filter((bits) => (bits & 0x7c00) !== 0x7c00)
  const converted = new Uint16Array(toFloat16(decodeFloat16(finite.buffer)).buffer)
  expect(converted.every((bits, index) => bits === finite[index])).toBe(true)
})

test('rounds as IEEE 754 specifies, and saturates at the maximum', () => {
  const values = Float32Array.of(1, -2, 65_504, 2 ** -24, 1 + 2 ** -11, 1 + 3 * 2 ** -11, 2 ** -25, -1e9)
  expect([...new Uint16Array(toFloat16(values).buffer)]).toEqual([0x3c00, 0xc000, 0x7bff, 1, 0x3c00, 0x3c02, 0, 0xfbff])
})
