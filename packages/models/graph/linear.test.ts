import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { dot } from '../../core/matrix.ts'
import type { Precision } from '../settings.ts'
import { computeRelativeError } from '../testing/reference.ts'
import { createGraph } from './graph.ts'
import { applyLinear, type Kernel } from './linear.ts'
import { ROTATION_SIZES, rotateBlocks } from './quantise.ts'
import { encodeGraph } from './save.ts'
import { createSequenceTensor, getFloats, openSession } from './session.ts'
import { createWeight } from './weights.ts'

const WIDTH = 64
const createNoise = (length: number) => Float32Array.from({ length }, (_, index) => Math.sin(index * index))

async function computeProduct(x: Float32Array, weight: Float32Array, precision: Precision, kernel: Kernel) {
  const graph = createGraph(precision)
  const layer = { weight: createWeight(weight, [weight.length / WIDTH, WIDTH]) }
  graph.output('y', applyLinear(graph, graph.input('x', [1, 'tokens', WIDTH]), layer, kernel))
  const session = await openSession(encodeGraph(graph), { device: 'cpu', threads: 1 })
  return getFloats((await session.run({ x: createSequenceTensor({ values: x, width: WIDTH }) })).y)
}

/** Returns the relative error of the last token's output. */
async function measureError(x: Float32Array, kernel: Kernel, weight = createNoise(WIDTH * WIDTH)) {
  const exact = [...(await computeProduct(x, weight, 'fp32', kernel)).subarray(-WIDTH)]
  const quantised = (await computeProduct(x, weight, 'int8', kernel)).subarray(-WIDTH)
  return computeRelativeError(quantised, { length: WIDTH, stride: 1, values: exact })
}

test('rotation preserves dot products', async () => {
  const vector = fc.float32Array({ minLength: 64, maxLength: 64, min: -1, max: 1, noNaN: true })
  await fc.assert(
    fc.property(vector, vector, fc.constantFrom(...ROTATION_SIZES), (a, b, size) => {
      expect(dot(rotateBlocks(a, size), rotateBlocks(b, size))).toBeCloseTo(dot(a, b), 4)
    }),
  )
})

test("the largest inputs and weights don't saturate", async () => {
  expect(
    await measureError(new Float32Array(4 * WIDTH).fill(1), 'plain', new Float32Array(WIDTH * WIDTH).fill(1)),
  ).toBeLessThan(1e-5)
})

test("with per-row scales, an outlier token doesn't reduce the precision of the others", async () => {
  const x = createNoise(3 * WIDTH)
    .with(0, 5000)
    .fill(0, WIDTH, 2 * WIDTH)
  expect(await measureError(x, 'plain')).toBeGreaterThan(0.5)
  expect(await measureError(x, 'rows')).toBeLessThan(0.03)
  expect(await measureError(x, 'rotated rows')).toBeLessThan(0.03)
})
