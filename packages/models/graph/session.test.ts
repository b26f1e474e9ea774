import { expect, test } from 'vitest'
import { createFloatTensor, getFloats, ort, runSession, type Session, type Tensors } from './session.ts'

const createSession = (outputs: Tensors) => ({ run: async () => outputs }) as unknown as Session

test.each([Number.NaN, Infinity, -Infinity])('rejects an output that contains %d', async (value) => {
  const float32 = createFloatTensor(Float32Array.of(1, value), [2])
  const float16 = new ort.Tensor('float16', new Uint16Array(Float16Array.of(1, value).buffer), [2])
  for (const hidden of [float32, float16]) {
    await expect(runSession(createSession({ hidden }), {})).rejects.toMatchObject({
      code: 'encoders_unavailable',
      retryable: false,
      message: expect.stringMatching(/"hidden".*PINPAGE_PRECISION=fp32/),
    })
  }
})

test('accepts the largest finite values', async () => {
  const values = Float32Array.of(3e38, 3e38, -3e38)
  const half = new ort.Tensor('float16', new Uint16Array(Float16Array.of(65_504, -65_504).buffer), [2])
  const { hidden } = await runSession(createSession({ hidden: createFloatTensor(values, [3]), half }), {})
  expect(getFloats(hidden)).toEqual(values)
})
