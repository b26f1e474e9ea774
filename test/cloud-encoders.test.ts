import { range } from 'es-toolkit'
import sharp from 'sharp'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { createSageMakerEncoders } from '../packages/aws/sagemaker-encoders.ts'
import { cosine, getRow, getRowCount } from '../packages/core/matrix.ts'
import { type Encoders, PAGE_READERS, PAGE_VECTOR_WIDTH, TEXT_VECTOR_WIDTH } from '../packages/core/ports/encoders.ts'
import type { LocalEncoders } from '../packages/models/encoders.ts'
import type { CallRecord } from '../packages/models/endpoint/app.ts'
import { startEndpoint } from '../packages/models/endpoint/server.ts'
import { createTestEncoders } from '../packages/models/testing/test-encoders.ts'
import type { HttpServer } from '../packages/remote/http-server.ts'

const question = 'Who signed the lease?'
const texts = ['The lease was signed by Marta Oyelaran.', 'Bananas ripen quickly in a warm kitchen.']

let local: LocalEncoders
let remote: Encoders
let endpoint: HttpServer
let image: Uint8Array
const calls: CallRecord[] = []

beforeAll(async () => {
  local = await createTestEncoders()
  endpoint = await startEndpoint(local, { onCall: (call) => calls.push(call) })
  remote = createSageMakerEncoders('encoders', { endpoint: endpoint.url })
  image = await sharp({ create: { width: 200, height: 280, channels: 3, background: '#c84' } })
    .jpeg()
    .toBuffer()
})
afterAll(async () => {
  await endpoint.close()
  await local.close()
})

describe.each([
  ['local encoders', (): Encoders => local],
  ['encoders behind the SageMaker SDK', (): Encoders => remote],
])('%s', (_, encoders) => {
  test('report their device and fingerprints', async () => {
    const { device, recipes } = await encoders().describe()
    expect(device).toBe('cpu')
    expect(Object.keys(recipes).sort()).toEqual(['minilm', 'multilingual', 'pix2struct', 'siglip', 'smolvlm'])
  })

  test('embed and rerank texts by meaning', async () => {
    const vectors = await encoders().embedTexts({ texts: [question, ...texts] })
    expect([getRowCount(vectors), vectors.width]).toEqual([3, TEXT_VECTOR_WIDTH])
    expect(Math.hypot(...getRow(vectors, 0))).toBeCloseTo(1, 3)
    const getSimilarity = (row: number) => cosine(getRow(vectors, 0), getRow(vectors, row))
    expect(getSimilarity(1)).toBeGreaterThan(getSimilarity(2) + 0.3)
    const [relevant, irrelevant] = await encoders().rerank({ question, texts })
    expect(relevant).toBeGreaterThan(irrelevant! + 5)
  })

  test('find the answer in one passage, and none in another', async () => {
    const passages = texts.map((text) => text.split(' '))
    const [relevant, irrelevant] = await encoders().readTexts({ question, passages })
    const findArgmax = (logits: Float32Array) => logits.indexOf(Math.max(...logits))
    expect(passages[0]!.slice(findArgmax(relevant!.starts), findArgmax(relevant!.ends) + 1)).toEqual([
      'Marta',
      'Oyelaran.',
    ])
    expect(irrelevant!.none).toBeGreaterThan(Math.max(...irrelevant!.starts) + Math.max(...irrelevant!.ends))
  })

  test('accept empty lists and arbitrary text', async () => {
    expect(await encoders().embedTexts({ texts: [] })).toEqual({ values: new Float32Array(), width: TEXT_VECTOR_WIDTH })
    expect(await encoders().rerank({ question, texts: [] })).toEqual(new Float32Array())
    expect(await encoders().readTexts({ question, passages: [] })).toEqual([])
    expect(getRowCount(await encoders().embedTexts({ texts: ['', '\0', 'é 漢 🙂', 'cut \ud83d'] }))).toBe(4)
  })

  test('generate an answer, with logits for each word', async () => {
    const words = texts[0]!.split(' ')
    const answer = await encoders().generateAnswer({ question, words })
    expect([answer.starts.length, answer.ends.length]).toEqual([words.length, words.length])
    expect(answer.unanswerable).toBeGreaterThan(0)
    expect(answer.logProbability).toBeLessThan(0)
    expect(answer).toEqual(await local.generateAnswer({ question, words }))
  })

  test('reject with the reason of an aborted signal', async () => {
    const signal = AbortSignal.abort(new Error('cancelled'))
    await expect(encoders().rerank({ question, texts }, { signal })).rejects.toBe(signal.reason)
    await expect(encoders().generateAnswer({ question, words: [] }, { signal })).rejects.toBe(signal.reason)
  })

  test.each(PAGE_READERS)('read a page from its features with %s', async (reader) => {
    const features = await encoders().encodePage({ reader, image })
    const reading = await encoders().readPage({ reader, features, question })
    expect(reading.leastLogProbability).toBeLessThanOrEqual(reading.meanLogProbability)
    expect(reading).toEqual(
      await local.readPage({ reader, features: await local.encodePage({ reader, image }), question }),
    )
  })

  test('embed and score a page', async () => {
    const vector = await encoders().embedPage({ image })
    expect(vector).toHaveLength(PAGE_VECTOR_WIDTH)
    expect(vector).toEqual(await local.embedPage({ image }))
    expect(await encoders().embedPageQuestion({ question })).toHaveLength(PAGE_VECTOR_WIDTH)
    expect(await encoders().scorePage({ question, image })).toBe(await local.scorePage({ question, image }))
  })

  test('reject corrupt features as non-retryable, and remain usable', async () => {
    const pendingRead = encoders().readPage({ reader: 'smolvlm', features: new Uint8Array(100), question })
    await expect(pendingRead).rejects.toMatchObject({ name: 'PinpageError', code: 'invalid_request', retryable: false })
    expect(await encoders().rerank({ question, texts })).toHaveLength(2)
  })
})

test('a list that is split into batches returns the same result as a single call', async () => {
  const longList = range(260).map((n) => `Item ${n}`)
  const passages = longList.slice(0, 33).map((text) => text.split(' '))
  calls.length = 0
  expect(await remote.embedTexts({ texts: longList })).toEqual(await local.embedTexts({ texts: longList }))
  const rerankList = longList.slice(0, 130)
  expect(await remote.rerank({ question, texts: rerankList })).toEqual(
    await local.rerank({ question, texts: rerankList }),
  )
  expect(await remote.readTexts({ question, passages })).toEqual(await local.readTexts({ question, passages }))
  expect(calls.map(({ method }) => method)).toEqual(['embedTexts', 'rerank', 'readTexts'].flatMap((it) => [it, it]))
})

test("aborting a remote call aborts the endpoint's call to the models", async () => {
  const controller = new AbortController()
  const aborted = Promise.withResolvers<never>()
  const embedPage = vi.spyOn(local, 'embedPage').mockImplementationOnce((_, options) => {
    options!.signal!.addEventListener('abort', () => aborted.reject(new Error('aborted on the endpoint')))
    controller.abort(new Error('cancelled'))
    return aborted.promise
  })
  await expect(remote.embedPage({ image }, { signal: controller.signal })).rejects.toThrow('cancelled')
  await expect(aborted.promise).rejects.toThrow('aborted on the endpoint')
  expect(embedPage).toHaveBeenCalledOnce()
}, 30_000)

test('/ping responds while the models are running', async () => {
  let isRunning = true
  const pendingCall = remote.embedTexts({ texts: range(40).map(() => texts.join(' ').repeat(10)) }).finally(() => {
    isRunning = false
  })
  for (const _ of range(5)) expect((await fetch(`${endpoint.url}/ping`)).status).toBe(200)
  expect(isRunning).toBe(true)
  await pendingCall
})
