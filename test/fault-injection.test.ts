import { memoize } from 'es-toolkit'
import { afterAll, expect, test, vi } from 'vitest'
import { ask } from '../packages/core/ask/ask.ts'
import { encodeJson } from '../packages/core/bytes.ts'
import { createEngine, type Engine } from '../packages/core/engine.ts'
import { PinpageError } from '../packages/core/errors.ts'
import { indexBytes } from '../packages/core/indexing/index-document.ts'
import type { Store } from '../packages/core/ports/store.ts'
import { deleteDocument } from '../packages/core/storage/documents.ts'
import { getManifestKey } from '../packages/core/storage/keys.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { listStoreKeys } from '../packages/core/testing/store-contract.ts'
import { createTestPdf, layOutLines } from '../packages/documents/testing/create-pdf.ts'
import { createScan } from '../packages/documents/testing/create-scan.ts'
import { createLocalEngine } from '../packages/local/engine.ts'
import { createTestModelSettings } from '../packages/models/testing/test-encoders.ts'

const local = await createLocalEngine({ ...(await createTestModelSettings()), mode: 'fast' })
afterAll(local.close)

// Two parts, with the answer in the second.
const pdf = await createTestPdf([
  ...Array.from({ length: 33 }, (_, index) => layOutLines([`Sheet ${index + 1} is a spare.`])),
  layOutLines(['Order number: 77120']),
])

// These tests repeat the same model calls dozens of times, and the models are deterministic.
const memoizeByInput = <Input, Output>(run: (input: Input) => Output) => memoize(run, { getCacheKey: JSON.stringify })
const encoders: Engine['encoders'] = {
  ...local.engine.encoders,
  embedTexts: memoizeByInput(local.engine.encoders.embedTexts),
  rerank: memoizeByInput(local.engine.encoders.rerank),
  readTexts: memoizeByInput(local.engine.encoders.readTexts),
}

/** An engine with an empty cache, as in a new process. */
const createTestEngine = (store: Store, adapters: Partial<Engine> = {}) =>
  createEngine({ ...local.engine, encoders, store, ...adapters })
const indexAndAsk = async (engine: Engine) =>
  ask({ documents: [await indexBytes(pdf, engine)], question: 'What is the order number?', engine })

const referenceStore = createMemoryStore()
const expected = await indexAndAsk(createTestEngine(referenceStore))

/** Fails every call from the nth on, as after a kill or on a full disk. */
function createFailingStore(nth: number, store: Store): Store {
  let calls = 0
  const check = () => {
    if (++calls >= nth) throw new PinpageError('store_unavailable', 'No space left on device.')
  }
  return {
    ...store,
    get: async (...args) => check() ?? store.get(...args),
    put: async (...args) => check() ?? store.put(...args),
  }
}

test('a clean run finds the answer', () => {
  expect(expected).toMatchObject({ answer: '77120', citations: [{ page: 34 }] })
})

test('a run that stops at any call to the store fails with that error, and the next equals a clean one', async () => {
  for (let nth = 1; ; nth++) {
    const store = createMemoryStore()
    const outcome = await indexAndAsk(createTestEngine(createFailingStore(nth, store))).catch((error) => error)
    expect(await indexAndAsk(createTestEngine(store))).toEqual(expected)
    if (!(outcome instanceof Error)) return expect(nth).toBeGreaterThan(10)
    expect(outcome).toMatchObject({ code: 'store_unavailable', retryable: true })
  }
})

test.each(['embedTexts', 'rerank', 'readTexts'])(
  'a failure of %s is neither "not found" nor cached',
  async (method) => {
    const engine = createTestEngine(createMemoryStore())
    const failing = {
      ...encoders,
      [method]: () => Promise.reject(new PinpageError('encoders_unavailable', 'Throttled.')),
    }
    await expect(indexAndAsk({ ...engine, encoders: failing })).rejects.toThrow('Throttled')
    expect(await indexAndAsk(engine)).toEqual(expected)
  },
)

test.each([
  ['changed', (bytes: Uint8Array) => bytes.map((byte, index) => (index % 50 === 49 ? byte ^ 1 : byte))],
  ['truncated', (bytes: Uint8Array) => bytes.subarray(0, bytes.length >> 1)],
])('a stored object that is %s is recomputed', async (_, damage) => {
  const keys = await listStoreKeys(referenceStore)
  for (const damaged of [...keys.map((key) => [key]), keys]) {
    const store = createMemoryStore()
    for (const key of keys) {
      const { bytes } = (await referenceStore.get(key))!
      await store.put(key, damaged.includes(key) ? damage(bytes) : bytes)
    }
    expect(await indexAndAsk(createTestEngine(store))).toEqual(expected)
  }
})

test('two engines on one document both answer', async () => {
  const store = createMemoryStore()
  expect(await Promise.all([indexAndAsk(createTestEngine(store)), indexAndAsk(createTestEngine(store))])).toEqual([
    expected,
    expected,
  ])
})

test("a question on an indexed document takes a few reads, and doesn't open the file", async () => {
  const [get, open] = [vi.fn(referenceStore.get), vi.fn(local.engine.opener.open)]
  await indexAndAsk(createTestEngine({ ...referenceStore, get }, { opener: { ...local.engine.opener, open } }))
  // The source is read once, to compare it with the caller's bytes.
  expect(get.mock.calls.filter(([key]) => key.endsWith('/source'))).toHaveLength(1)
  expect(get.mock.calls.length).toBeLessThanOrEqual(1 + 6)
  expect(open).not.toHaveBeenCalled()
})

test("another model's vectors are recomputed from the stored pages, and replace the earlier ones", async () => {
  const store = createMemoryStore()
  await indexAndAsk(createTestEngine(store))
  const description = await encoders.describe()
  const describe = async () => ({ ...description, recipes: { ...description.recipes, minilm: 'another' } })
  expect((await indexBytes(pdf, createTestEngine(store, { encoders: { ...encoders, describe } }))).cached).toBe(false)
  const fingerprints = new Set((await listStoreKeys(store)).flatMap((key) => /features\/([^/]+)/.exec(key)?.[1] ?? []))
  expect([...fingerprints].map((fingerprint) => fingerprint.split('-')[0])).toEqual(['pages', 'search'])
})

test('a new process encodes no stored page again', async () => {
  const [store, scan] = [
    createMemoryStore(),
    await createScan(await createTestPdf([layOutLines(['Order number: 77120'])])),
  ]
  const [encodePage, embedPage] = [vi.fn(local.engine.encoders.encodePage), vi.fn(local.engine.encoders.embedPage)]
  for (const question of ['What is the order number?', 'Who sent it?']) {
    const engine = createTestEngine(store, { encoders: { ...local.engine.encoders, encodePage, embedPage } })
    await ask({ documents: [await indexBytes(scan, engine)], question, engine, mode: 'thorough' })
  }
  // The page, and a crop around the first question's words. None of the second question's words are on the page.
  expect([encodePage.mock.calls.length, embedPage.mock.calls.length]).toEqual([2, 1])
})

test('a document that is deleted while it is indexed stays deleted', async () => {
  const engine = createTestEngine(createMemoryStore())
  const embedTexts: Engine['encoders']['embedTexts'] = async (input) => {
    await deleteDocument(expected.document, engine)
    return engine.encoders.embedTexts(input)
  }
  await expect(indexBytes(pdf, { ...engine, encoders: { ...engine.encoders, embedTexts } })).rejects.toMatchObject({
    code: 'not_found',
  })
  await vi.waitFor(async () => expect(await listStoreKeys(engine.store)).toEqual([]))
})

test('a document that another process deleted is stored whole when it is indexed again', async () => {
  const engine = createTestEngine(createMemoryStore())
  await indexAndAsk(engine)
  await deleteDocument(expected.document, createTestEngine(engine.store))
  await indexAndAsk(engine)
  expect(await listStoreKeys(engine.store)).toEqual(await listStoreKeys(referenceStore))
})

test('a document stored in a later format is rejected, and not overwritten', async () => {
  const store = createMemoryStore()
  await store.put(getManifestKey('local', expected.document), encodeJson({ format: 2 }))
  await expect(indexAndAsk(createTestEngine(store))).rejects.toThrow('newer version')
  expect(await listStoreKeys(store)).toHaveLength(1)
})
