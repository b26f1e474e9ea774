import { describe, expect, test, vi } from 'vitest'
import { ask } from '../packages/core/ask/ask.ts'
import { sha256Hex } from '../packages/core/bytes.ts'
import { createEngine, withTenant } from '../packages/core/engine.ts'
import { findDocument, indexBytes } from '../packages/core/indexing/index-document.ts'
import { PAGE_VECTOR_WIDTH } from '../packages/core/ports/encoders.ts'
import type { Store } from '../packages/core/ports/store.ts'
import { decodeRecord, splitRecords } from '../packages/core/storage/record.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { listStoreKeys } from '../packages/core/testing/store-contract.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { openCache } from '../packages/local/cache.ts'
import { createDirectoryStore } from '../packages/local/directory-store.ts'
import { createPinpage } from '../packages/local/pinpage.ts'
import { createKey, revokeKey } from '../packages/service/api-keys.ts'
import {
  createFormRequest,
  createInvoice,
  createJsonRequest,
  PASSWORD,
  QUESTION,
  readLockedInvoice,
  useService,
  withKey,
} from './testing/service.ts'
import { findKeysContaining, useDirectoryStore } from './testing/store-contents.ts'
import { loadSnapshots, restoreSnapshot } from './testing/store-snapshots.ts'

const { createManualService, getEngine } = useService()
const lockedPdf = await readLockedInvoice()
const lockedId = await sha256Hex(lockedPdf)
const snapshot = (await loadSnapshots())['format-1']!

describe('a locked PDF', () => {
  const findPlaintext = async (store: Store) =>
    (await findKeysContaining(store, /INV-2041|harbour/i)).filter((key) => key.includes(lockedId))

  test('has only ciphertext in its features, which a new process reuses', async () => {
    const embedPage = vi.fn(async () => new Float32Array(PAGE_VECTOR_WIDTH).fill(1))
    const { call, store } = createManualService({
      settings: { mode: 'thorough' },
      adapters: { encoders: { ...getEngine().encoders, embedPage } },
    })
    await call('/v1/documents', createFormRequest(lockedPdf, { password: PASSWORD }))
    const keys = (await listStoreKeys(store)).filter((key) => key.includes('/features/'))
    expect(new Set(keys.map((key) => /\/encrypted\/\w+\/features\/(\w+)-/.exec(key)?.[1]))).toEqual(
      new Set(['pages', 'search', 'siglip']),
    )
    for (const key of keys) {
      for (const record of splitRecords((await store.get(key))!.bytes))
        expect(await decodeRecord(record), key).toBeInstanceOf(Uint8Array)
    }
    expect(await findPlaintext(store)).toEqual([])

    const put = vi.fn(store.put)
    const engine = createEngine({ ...getEngine(), store: { ...store, put } })
    const document = (await findDocument(lockedId, withTenant(engine, 'serve'), PASSWORD))!
    const answer = await ask({ documents: [document], question: QUESTION, engine: withTenant(engine, 'serve') })
    expect([answer.answer, put.mock.calls]).toEqual(['INV-2041', []])
  })

  test('has its answers encrypted when they outlast a call', async () => {
    const rerank = vi.fn(getEngine().encoders.rerank)
    const { call, store, settings } = createManualService({
      adapters: { encoders: { ...getEngine().encoders, rerank } },
    })
    await call('/v1/documents', createFormRequest(lockedPdf, { password: PASSWORD }))
    const askLocked = () =>
      call(`/v1/documents/${lockedId}/ask`, createJsonRequest({ question: QUESTION, password: PASSWORD }))
    const { promise, resolve } = Promise.withResolvers<void>()
    rerank.mockImplementationOnce((input) => promise.then(() => getEngine().encoders.rerank(input)))
    const put = vi.spyOn(store, 'put')
    settings.deadlineSeconds = 0.5
    expect((await askLocked()).body.code).toBe('timeout')
    await vi.waitUntil(() => put.mock.calls.length === 1, { timeout: 60_000 })
    resolve()
    await vi.waitUntil(() => put.mock.calls.length === 2, { timeout: 60_000 })
    expect(await findPlaintext(store)).toEqual([])
    rerank.mockClear()
    settings.deadlineSeconds = 60
    expect([(await askLocked()).body.answer, rerank.mock.calls]).toEqual(['INV-2041', []])
  })

  test('has separate features for its user and its owner password', async () => {
    const { opener } = getEngine()
    const open: typeof opener.open = (source) => opener.open(source, PASSWORD)
    const engine = createEngine({ ...getEngine(), store: createMemoryStore(), opener: { ...opener, open } })
    for (const password of ['user', 'owner']) {
      const documents = [await indexBytes(lockedPdf, engine, { password })]
      expect((await ask({ documents, question: QUESTION, engine })).answer).toBe('INV-2041')
    }
    expect((await listStoreKeys(engine.store)).filter((key) => key.endsWith('/index'))).toHaveLength(2)
  })

  test.each(['a sweep', 'a call without the password', 'a sweep, if it was partly indexed'])(
    'loses the plaintext of format 1 in %s',
    async (trigger) => {
      const store = await restoreSnapshot(snapshot, createMemoryStore())
      const { call, deliver } = createManualService({ adapters: { store } })
      const askLocked = async (password?: string) => {
        const request = withKey(snapshot.metadata.key, createJsonRequest({ question: QUESTION, password }))
        return (await call(`/v1/documents/${lockedId}/ask`, request)).body
      }
      const isPartlyIndexed = trigger.endsWith('indexed')
      if (isPartlyIndexed) await store.delete(`acme/documents/${lockedId}/manifest.json`)
      const otherKeys = (await listStoreKeys(store)).filter((key) => !key.includes(`${lockedId}/features/`))
      expect(await findPlaintext(store)).toHaveLength(3)
      if (trigger.startsWith('a sweep')) await deliver({ kind: 'sweep' })
      else expect((await askLocked()).code).toBe('password_required')
      expect(await listStoreKeys(store)).toEqual(otherKeys)

      if (isPartlyIndexed)
        await call(
          '/v1/documents',
          withKey(snapshot.metadata.key, createFormRequest(lockedPdf, { password: PASSWORD })),
        )
      expect((await askLocked(PASSWORD)).answer).toBe('INV-2041')
      expect(await findPlaintext(store)).toEqual([])
    },
  )

  test('loses the plaintext of format 1 when the library starts', async () => {
    const directory = await createTemporaryDirectory()
    const store = createDirectoryStore(directory)
    for (const [key, bytes] of Object.entries(snapshot.objects))
      if (key.includes(lockedId)) await store.put(key.replace('acme', 'local'), bytes)
    await (await createPinpage({ store: directory })).close()
    expect((await listStoreKeys(store)).map((key) => key.split('/').at(-1))).toEqual(['manifest.json', 'source'])
  })
})

test("a server without keys hides the command line's documents until they are copied, or a key reaches them", async () => {
  const { store } = await useDirectoryStore()
  const { call, engine, drain } = createManualService({ adapters: { store } })
  const bytes = await createInvoice()
  const { id } = (await indexBytes(bytes, engine, { name: 'private.pdf' })).manifest
  const path = `/v1/documents/${id}`
  const served = (await call('/v1/documents', createFormRequest(await createInvoice('INV-2')))).body.id
  await drain()
  expect((await call('/v1/documents')).body.documents).toMatchObject([{ id: served }])
  for (const [route, init] of [
    [path, {}],
    [`${path}/pages/1`, {}],
    [`${path}/ask`, createJsonRequest({ question: QUESTION })],
    [path, { method: 'DELETE' }],
  ] as const) {
    expect((await call(route, init)).status, route).toBe(404)
  }
  const byHash = await call('/v1/documents', createJsonRequest({ sha256: id, size: bytes.length }))
  expect(byHash.body.status).toBe('awaiting_upload')

  const cache = await openCache()
  expect(await Array.fromAsync(cache.list())).toMatchObject([
    { id, tenant: 'local' },
    { id: served, tenant: 'serve' },
  ])
  await cache.copy(id.slice(0, 8), 'serve')
  expect((await call(path)).body).toMatchObject({ status: 'ready', name: 'private.pdf' })
  expect((await call(`${path}/ask`, createJsonRequest({ question: QUESTION }))).body.answer).toBe('INV-2041')
  const key = await createKey('local', store)
  expect((await call('/v1/documents', withKey(key))).body.documents).toMatchObject([{ id }])
})

describe('a presigned upload', () => {
  async function requestUpload(hasKey: boolean) {
    const { call, store } = createManualService()
    const key = hasKey ? await createKey('acme', store) : undefined
    const bytes = await createInvoice()
    const request = createJsonRequest({ sha256: await sha256Hex(bytes), size: bytes.length })
    const { url } = (await call('/v1/documents', key ? withKey(key, request) : request)).body.upload
    const put = async (body: BodyInit = bytes) => (await call(url, { method: 'PUT', body, duplex: 'half' })).status
    return { store, key, bytes, put }
  }

  test('is refused once its key is revoked, though the tenant has another', async () => {
    const { store, key, put } = await requestUpload(true)
    await createKey('acme', store)
    expect(await put()).toBe(204)
    await revokeKey(key!, store)
    expect(await put()).toBe(403)
  })

  test('is refused if its key is revoked while the body is sent', async () => {
    const { store, key, bytes, put } = await requestUpload(true)
    async function* sendBody() {
      yield bytes.subarray(0, 10)
      yield bytes.subarray(10, 20)
      await revokeKey(key!, store)
      yield bytes.subarray(20)
    }
    expect([await put(ReadableStream.from(sendBody())), await listStoreKeys(store, '_uploads/')]).toEqual([403, []])
  })

  test('that was requested without a key is refused once the server needs one', async () => {
    const { store, put } = await requestUpload(false)
    await createKey('acme', store)
    expect(await put()).toBe(403)
  })
})
