import { spawnSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { mkdir, readdir, utimes, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { decodeJson, encodeUtf8 } from '../packages/core/bytes.ts'
import { createEngine } from '../packages/core/engine.ts'
import { PinpageError } from '../packages/core/errors.ts'
import { indexBytes } from '../packages/core/indexing/index-document.ts'
import type { Store } from '../packages/core/ports/store.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { listStoreKeys } from '../packages/core/testing/store-contract.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { readFixture } from '../packages/documents/testing/invoice.ts'
import { openCache } from '../packages/local/cache.ts'
import { cleanStoreIfDue } from '../packages/local/clean-store.ts'
import { loadSettings } from '../packages/local/settings.ts'
import { removeDocument } from '../packages/service/remove-document.ts'
import { openTrainingContext } from '../packages/training/train/open-training-context.ts'
import { createFormRequest, createInvoice, QUESTION, useService } from './testing/service.ts'
import { useDirectoryStore } from './testing/store-contents.ts'
import { createSnapshot, restoreSnapshot } from './testing/store-snapshots.ts'

const { createManualService, getEngine } = useService()
const pdf = await createInvoice()
const DAY_MS = 86_400_000

function advanceTime(ms: number) {
  vi.setSystemTime(Date.now() + ms)
  onTestFinished(() => void vi.useRealTimers())
}

async function addDocument() {
  const service = createManualService()
  const { id } = (await service.call('/v1/documents', createFormRequest(pdf))).body
  await service.drain()
  return { ...service, id, prefix: `serve/documents/${id}/` }
}

/** Fails every write after the first `writeCount`, as if the process had been killed. */
function interruptAfter(writeCount: number, store: Store): Store {
  const check = () => {
    if (writeCount-- <= 0) throw new PinpageError('store_unavailable', 'Killed.')
  }
  return {
    ...store,
    put: async (...args) => check() ?? store.put(...args),
    delete: async (...args) => check() ?? store.delete(...args),
  }
}

describe('an interrupted deletion', () => {
  /** Yields a service for each write at which the deletion can stop. */
  async function* interruptDeletions() {
    const { id, store: original } = await addDocument()
    const snapshot = await createSnapshot(original, undefined)
    for (let writeCount = 1; ; writeCount++) {
      const store = await restoreSnapshot(snapshot, createMemoryStore())
      const isFinished = await removeDocument(id, { store: interruptAfter(writeCount, store), tenant: 'serve' }).catch(
        () => false,
      )
      if (isFinished) return expect(writeCount).toBeGreaterThan(5)
      yield { ...createManualService({ adapters: { store } }), path: `/v1/documents/${id}` }
    }
  }

  test.each(['the sweep', 'the command line', 'a retry'])(
    'hides the document, and is finished by %s',
    async (finisher) => {
      for await (const { call, deliver, store, path, jobs } of interruptDeletions()) {
        expect([(await call(path)).status, (await call('/v1/documents')).body.documents, jobs]).toEqual([404, [], []])
        if (finisher === 'the sweep') await deliver({ kind: 'sweep' })
        else if (finisher === 'a retry') await call(path, { method: 'DELETE' })
        else await cleanStoreIfDue({ store })
        expect(await listStoreKeys(store)).toEqual([])
      }
    },
  )

  test("doesn't delete the file if it is added again", async () => {
    for await (const { call, deliver, drain, path } of interruptDeletions()) {
      await call('/v1/documents', createFormRequest(pdf))
      await deliver({ kind: 'sweep' })
      await drain()
      expect((await call(path)).body.status).toBe('ready')
    }
  })

  test("isn't undone by a queued job", async () => {
    const { call, drain, deliver, store } = createManualService()
    const { id } = (await call('/v1/documents', createFormRequest(pdf))).body
    await expect(removeDocument(id, { store: interruptAfter(1, store), tenant: 'serve' })).rejects.toThrow('Killed')
    await drain()
    await deliver({ kind: 'sweep' })
    expect(await listStoreKeys(store)).toEqual([])
  })

  test('of an earlier release, which left no marker, is finished by the sweep', async () => {
    const { deliver, store, prefix } = await addDocument()
    for (const name of ['manifest.json', 'source']) await store.delete(prefix + name)
    await deliver({ kind: 'sweep' })
    expect(await listStoreKeys(store)).toEqual([])
  })
})

test('the cleanup keeps the finished parts of a PDF that is encrypted but opens without a password', async () => {
  const engine = createEngine({ ...getEngine(), store: createMemoryStore() })
  const { id } = (await indexBytes(readFixture('no-copying.pdf'), engine)).manifest
  await engine.store.delete(`local/documents/${id}/manifest.json`)
  const keys = await listStoreKeys(engine.store)
  await cleanStoreIfDue(engine)
  expect(await listStoreKeys(engine.store)).toEqual(keys)
})

test('a large store is cleaned at most once a day', async () => {
  const store = createMemoryStore()
  const addOrphan = (index: number) => store.put(`local/documents/${String(index).padStart(64, '0')}/answers/a`, pdf)
  for (let index = 0; index < 20; index++) await addOrphan(index)
  await cleanStoreIfDue({ store })
  await addOrphan(0)
  for (const expectedCount of [1, 0]) {
    await cleanStoreIfDue({ store })
    expect(await listStoreKeys(store, 'local/')).toHaveLength(expectedCount)
    advanceTime(2 * DAY_MS)
  }
})

test('a document can be deleted from a full disk', async () => {
  const { id, store } = await addDocument()
  const put = () => Promise.reject(new PinpageError('store_unavailable', 'No space left on device.'))
  await removeDocument(id, { store: { ...store, put }, tenant: 'serve' })
  expect(await listStoreKeys(store)).toEqual([])
})

test("removing everything removes unconfirmed uploads and killed processes' temporary files", async () => {
  const { store, directory } = await useDirectoryStore()
  await store.put(`_uploads/serve/${'a'.repeat(64)}`, pdf)
  const exitedPid = spawnSync(process.execPath, ['--version']).pid
  const [abandoned, legacy, active] = [`${exitedPid}.${randomUUID()}`, randomUUID(), `${process.ppid}.${randomUUID()}`]
  for (const name of [abandoned, legacy, active]) await writeFile(join(directory, '.scratch', name), pdf)
  const beforeStart = Date.now() / 1000 - process.uptime() - 1
  await utimes(join(directory, '.scratch', legacy), beforeStart, beforeStart)
  const cache = await openCache()
  for (const id of await cache.listIds()) await cache.remove(id)
  expect(await readdir(directory, { recursive: true })).toEqual(['.scratch', join('.scratch', active)])
})

test('deleting a document empties the training caches that it contributed to', async () => {
  const { store } = await useDirectoryStore()
  const engine = createEngine({ ...getEngine(), store })
  const root = await createTemporaryDirectory()
  const ids: string[] = []
  for (const name of ['deleted', 'kept']) {
    const cache = join(root, name)
    await mkdir(cache)
    for (const file of ['a.states', 'notes.txt']) await writeFile(join(cache, file), '')
    const open = async () => indexBytes(await createInvoice(name), engine)
    const context = await openTrainingContext({ engine, settings: loadSettings(), open, cache })
    ids.push((await context.open(name)).manifest.id)
    await context.engine.encoders.embedTexts({ texts: [name] })
    await context.close()
  }
  await (await openCache()).remove(ids[0]!)
  expect(await readdir(join(root, 'deleted'))).toEqual(['notes.txt'])
  expect(await readdir(join(root, 'kept'))).toEqual(['a.states', 'encoders.log', 'notes.txt'])
})

test.each([
  ['with questions', true, false],
  ['without questions', false, false],
  ['by an earlier release, with questions', true, true],
  ['by an earlier release, without questions', false, true],
])('an inbox file that was added %s stays deleted until it is dropped again', async (_, hasQuestions, isLegacy) => {
  const { call, deliver, drain, store } = createManualService()
  async function drop(name: string, bytes: Uint8Array) {
    advanceTime(1000)
    await store.put(`inbox/serve/${name}`, bytes)
    advanceTime(1000)
    await deliver({ kind: 'inbox', key: `inbox/serve/${name}` })
    await drain()
  }
  const readResult = async () => decodeJson((await store.get('results/serve/a.pdf.json'))!.bytes)
  if (hasQuestions) await drop('questions.txt', encodeUtf8(QUESTION))
  await drop('a.pdf', pdf)
  if (isLegacy) for (const key of await listStoreKeys(store)) if (key.endsWith('-added')) await store.delete(key)
  await call(`/v1/documents/${(await call('/v1/documents')).body.documents[0].id}`, { method: 'DELETE' })
  for (let touch = 0; touch < 2; touch++) {
    await drop('questions.txt', encodeUtf8(QUESTION))
    expect(await listStoreKeys(store, 'serve/')).toEqual([])
    expect(await readResult()).toMatchObject({ status: 'failed', error: { code: 'not_found' } })
  }
  await drop('a.pdf', pdf)
  expect(await readResult()).toMatchObject({ answers: [{ answer: 'INV-2041' }] })
})

test('the sweep deletes expired answers, and features a week after they were superseded', async () => {
  const { deliver, store, prefix } = await addDocument()
  const getFeatureKey = (kind: string, digit: string) => `${prefix}features/${kind}-${digit.repeat(16)}/page-1`
  const [superseded, answer] = [getFeatureKey('siglip', '1'), `${prefix}answers/a`]
  for (const key of [superseded, answer, getFeatureKey('smolvlm', '1')]) await store.put(key, pdf)
  advanceTime(2 * DAY_MS)
  await store.put(getFeatureKey('siglip', '2'), pdf)
  const keys = new Set(await listStoreKeys(store))
  for (const deleted of [answer, superseded]) {
    await deliver({ kind: 'sweep' })
    keys.delete(deleted)
    expect(await listStoreKeys(store)).toEqual([...keys])
    advanceTime(6 * DAY_MS)
  }
})
