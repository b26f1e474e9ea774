import { closeSync, openSync, writeFileSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { PinpageError } from '../../core/errors.ts'
import { createTemporaryDirectory } from '../../core/testing/temporary-directory.ts'
import { encodeSafetensors } from '../testing/seeded-weights.ts'
import { openSafetensors } from './safetensors.ts'

const FILE = Buffer.concat(
  encodeSafetensors([
    { name: 'half', dtype: 'F16', shape: [3], data: Uint16Array.of(0x3c00, 0xc100, 0) },
    { name: 'brain', dtype: 'BF16', shape: [3], data: Uint16Array.of(0x3f80, 0xc020, 0) },
    { name: 'single', dtype: 'F32', shape: [1, 3], data: Float32Array.of(1, -2.5, 0) },
  ]),
)

test('reads each floating-point format, however it is aligned', async () => {
  const path = join(await createTemporaryDirectory(), 'model')
  writeFileSync(path, FILE)
  const weights = openSafetensors(path)
  for (const name of ['half', 'brain', 'single']) expect([...weights(name).read()]).toEqual([1, -2.5, 0])
  expect(weights('single').shape).toEqual([1, 3])
  expect(() => weights('other')).toThrow('no floating-point tensor named other')
})

test('reads a tensor at an offset above 4 GiB', async () => {
  const path = join(await createTemporaryDirectory(), 'sparse')
  const header = Buffer.from(JSON.stringify({ far: { dtype: 'F32', shape: [1], data_offsets: [5e9, 5e9 + 4] } }))
  const file = openSync(path, 'w')
  writeSync(file, Buffer.concat([Uint8Array.of(header.length, 0, 0, 0, 0, 0, 0, 0), header]))
  writeSync(file, Float32Array.of(7), 0, 4, 8 + header.length + 5e9)
  closeSync(file)
  expect([...openSafetensors(path)('far').read()]).toEqual([7])
})

test('a truncated or altered file returns a tensor of its declared shape, or throws a PinpageError', async () => {
  const path = join(await createTemporaryDirectory(), 'model')
  const position = fc.nat(FILE.length - 1)
  const property = fc.property(
    fc.option(position, { freq: 2 }),
    position,
    fc.nat(255),
    (truncatedLength, index, byte) => {
      writeFileSync(path, FILE.with(index, byte).subarray(0, truncatedLength ?? undefined))
      let outcome: unknown
      try {
        const { shape, read } = openSafetensors(path)('single')
        outcome = read().length === shape.reduce((product, dimension) => product * dimension, 1)
      } catch (error) {
        outcome = error instanceof PinpageError
      }
      expect(outcome).toBe(true)
    },
  )
  await fc.assert(property, { numRuns: 500 })
})
