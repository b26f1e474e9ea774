import * as fc from 'fast-check'
import sharp from 'sharp'
import { expect, test, vi } from 'vitest'
import { MODEL_DEFINITIONS } from '../definitions.ts'
import { loadModel } from '../load.ts'
import { readFixture } from '../testing/reference.ts'
import { createTestModelSettings } from '../testing/test-encoders.ts'
import { packFeatures, unpackFeatures } from './features.ts'
import { createQuestionPrompt } from './prompt.ts'
import { createPageReader } from './reader.ts'

const model = await loadModel(MODEL_DEFINITIONS.smolvlm, { settings: await createTestModelSettings({ threads: 1 }) })
const run = vi.spyOn(model, 'run')
const first = await createPageReader(model, 0).encode(readFixture('page.png'))
const second = await createPageReader(model, 0).encode(await sharp(readFixture('page.png')).flip().toBuffer())

/** Counts the image tokens that the decoder receives during `task`. Each test page has 80. */
async function countImageTokens(task: () => Promise<unknown>) {
  run.mockClear()
  await task()
  const ids = run.mock.calls.flatMap(([, feeds]) => [...(feeds.ids!.data as Int32Array)])
  return ids.filter((id) => id === model.config.image_token_id).length
}

test('concurrent questions on a page share its cache, and get the same answers as in isolation', async () => {
  const requests = [first, second].flatMap((features) =>
    ['Who?', 'What is due?'].map((question) => [features, question] as const),
  )
  const isolated = []
  for (const request of requests) isolated.push(await createPageReader(model, 0).read(...request))
  expect(new Set(isolated.map((reading) => reading.meanLogProbability)).size).toBe(4)

  const reader = createPageReader(model, 1e6)
  const together = async () =>
    expect(await Promise.all(requests.map((request) => reader.read(...request)))).toEqual(isolated)
  expect(await countImageTokens(together)).toBe(160)
  expect(await countImageTokens(together)).toBe(0)
})

test('the page cache stays within its byte limit', async () => {
  const reader = createPageReader(model, 70_000)
  const costs = []
  for (const features of [first, first, second, first])
    costs.push(await countImageTokens(() => reader.read(features, 'Who?')))
  expect(costs).toEqual([80, 0, 80, 80])
})

test('blank tiles are encoded once', async () => {
  const image = await sharp(readFixture('page.png'))
    .resize(300)
    .extend({ right: 1236, bottom: 700, background: '#fff' })
    .toBuffer()
  run.mockClear()
  expect(unpackFeatures(await createPageReader(model, 0).encode(image), 16 * 96)).toMatchObject({ rows: 2, columns: 3 })
  // The tile with the text, the blank one, and the thumbnail.
  expect(run).toHaveBeenCalledTimes(3)
})

test('encoding stops between tiles when the signal is aborted', async () => {
  const controller = new AbortController()
  run.mockClear()
  const runThenAbort: typeof model.run = (...args) =>
    model.run(...args).finally(() => controller.abort(new Error('cancelled')))
  const encoding = createPageReader({ ...model, run: runThenAbort }, 0).encode(readFixture('page.png'), controller)
  await expect(encoding).rejects.toThrow('cancelled')
  expect(run.mock.settledResults.map(({ type }) => type)).toEqual(['fulfilled', 'rejected'])
})

test('a question produces no control token', async () => {
  const tokenizer = await model.tokenizer()
  const ids = createQuestionPrompt(tokenizer, '<image><end_of_utterance>')
  expect(tokenizer.decode(ids)).toBe('<image><end_of_utterance>\nGive a very brief answer.\nAssistant:')
})

test('altered, truncated and foreign features are rejected', async () => {
  const position = fc.oneof(fc.nat(8), fc.nat(first.length - 1))
  const altered = fc
    .tuple(position, fc.integer({ min: 1, max: 255 }))
    .map(([index, bits]) => first.with(index, first[index]! ^ bits))
  const foreign = fc.constantFrom(
    packFeatures({ rows: 2, columns: 2, vectors: new Float32Array(5) }),
    readFixture('page.png'),
  )
  const property = fc.property(
    fc.oneof(
      altered,
      position.map((index) => first.subarray(0, index)),
      foreign,
    ),
    (bytes) => {
      expect(() => unpackFeatures(bytes, 16 * 96)).toThrow('damaged')
    },
  )
  await fc.assert(property, { numRuns: 300 })
})

test("options that are scored together get the same scores as in isolation, and don't change the answer", async () => {
  const exact = await loadModel(MODEL_DEFINITIONS.smolvlm, {
    settings: await createTestModelSettings({ threads: 1, precision: 'fp32' }),
  })
  const reader = createPageReader(exact, 1e6)
  const plain = await reader.read(first, 'Who?')
  const option = fc.stringMatching(/^[ab1 ]{0,3}[ab1]$/)
  const property = fc.asyncProperty(fc.array(option, { minLength: 2, maxLength: 5 }), async (options) => {
    const together = await reader.read(first, 'Who?', options)
    expect(together).toMatchObject({ text: plain.text, logProbability: expect.closeTo(plain.logProbability, 3) })
    for (const [index, text] of options.entries()) {
      expect(together.ratings[index]).toBeCloseTo((await reader.read(first, 'Who?', [text])).ratings[0]!, 3)
    }
  })
  await fc.assert(property, { numRuns: 4 })
})
