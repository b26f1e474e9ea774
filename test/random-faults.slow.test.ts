import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { range } from 'es-toolkit'
import { expect, onTestFinished, test } from 'vitest'
import { sha256Hex } from '../packages/core/bytes.ts'
import { listStoreKeys } from '../packages/core/testing/store-contract.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createDirectoryStore } from '../packages/local/directory-store.ts'
import { createSeededRandom } from '../packages/training/datasets/random.ts'
import { startProgram, waitForAddress } from './testing/programs.ts'
import {
  createFormRequest,
  createInvoice,
  createJsonRequest,
  createLongReport,
  PASSWORD,
  QUESTION,
  readLockedInvoice,
  readResponse,
} from './testing/service.ts'
import { findKeysContaining } from './testing/store-contents.ts'

// A seed fixes the operations and the sequence of faults, but not how concurrent store calls interleave.
const SEEDS = (process.env.FAULT_SEEDS ?? '1,2,3').split(',').map(Number)
const OPERATION_COUNT = 60
const RATES = { failure: 0.01, kill: 0.015 }
const POLL_OPTIONS = { timeout: 180_000, interval: 500 }

const files = await Promise.all(
  [
    ...range(6).map((index) => ({ answer: `INV-100${index}`, read: () => createInvoice(`INV-100${index}`) })),
    { answer: 'INV-6600', read: createLongReport },
    { answer: 'INV-2041', read: readLockedInvoice, password: PASSWORD },
  ].map(async ({ read, ...file }) => {
    const bytes = await read()
    return { ...file, bytes, id: await sha256Hex(bytes) }
  }),
)
type TestFile = (typeof files)[number]

async function startServer(directory: string, seed: number, { failure, kill }: typeof RATES) {
  const { HOME, XDG_CACHE_HOME, PINPAGE_MODELS } = process.env
  const args = ['test/testing/faulty-server.ts', ...[seed, failure, kill].map(String)]
  const program = startProgram(process.execPath, args, {
    HOME,
    XDG_CACHE_HOME,
    PINPAGE_MODELS,
    PINPAGE_STORE: directory,
  })
  onTestFinished(() => program.stop())
  const url = await waitForAddress(program)
  return { ...program, call: (path: string, init?: RequestInit) => readResponse(fetch(url + path, init)) }
}
type Server = Awaited<ReturnType<typeof startServer>>

const OPERATIONS = {
  upload: ({ call }: Server, { bytes, password }: TestFile) =>
    call('/v1/documents', createFormRequest(bytes, password ? { password } : {})),
  async uploadPresigned({ call }: Server, { id, bytes, password }: TestFile) {
    const request = createJsonRequest({ sha256: id, size: bytes.length, password })
    const offer = await call('/v1/documents', request)
    if (!offer.body.upload) return offer
    await call(offer.body.upload.url, { method: 'PUT', body: bytes })
    return call('/v1/documents', request)
  },
  delete: ({ call }: Server, { id }: TestFile) => call(`/v1/documents/${id}`, { method: 'DELETE' }),
}

test.each(SEEDS)(
  'with seed %i, every document ends ready or failed, and a deleted one leaves no object',
  async (seed) => {
    const directory = await createTemporaryDirectory()
    const random = createSeededRandom(seed, 'operations')
    // An operation that fails may or may not have taken effect, so it makes the state unknown.
    const expectedStates = new Map<string, 'stored' | 'deleted' | 'unknown'>()
    let killCount = 0
    let server = await startServer(directory, seed, RATES)
    for (const _ of range(OPERATION_COUNT)) {
      const [file, name] = [random.pick(files), random.pick(Object.keys(OPERATIONS))]
      const response = await OPERATIONS[name](server, file).catch(() => undefined)
      const isDone =
        response &&
        (name === 'delete' ? [204, 404].includes(response.status) : response.status < 300 && !response.body.upload)
      expectedStates.set(file.id, isDone ? (name === 'delete' ? 'deleted' : 'stored') : 'unknown')
      await sleep(random.pick([0, 0, 50, 300]))
      if (response) continue
      await server.stop()
      server = await startServer(directory, seed * 1000 + ++killCount, RATES)
    }
    await server.stop()
    expect(killCount).toBeGreaterThan(0)

    const { call } = await startServer(directory, seed, { failure: 0, kill: 0 })
    const store = createDirectoryStore(directory)
    const getState = async (id: string) => {
      const { status, body } = await call(`/v1/documents/${id}`)
      return status === 404 ? 'deleted' : body.status
    }
    for (const { id, answer, password } of files) {
      const states = { stored: /^(ready|failed)$/, deleted: /^deleted$/, unknown: /^(ready|failed|deleted)$/ }
      const expectedState = expectedStates.get(id) ?? 'deleted'
      await expect.poll(() => getState(id), { ...POLL_OPTIONS, message: answer }).toMatch(states[expectedState])
      if ((await getState(id)) !== 'deleted') {
        const { body } = await call(`/v1/documents/${id}/ask`, createJsonRequest({ question: QUESTION, password }))
        expect(body).toMatchObject({ answer })
        continue
      }
      // An upload that was never confirmed stays until it expires.
      const isRemnant = (key: string) =>
        key.includes(id) && (expectedState === 'deleted' || !key.startsWith('_uploads/'))
      await expect.poll(async () => (await listStoreKeys(store)).filter(isRemnant), POLL_OPTIONS).toEqual([])
    }
    expect(await findKeysContaining(store, /INV-2041/), "the locked PDF's text").toEqual([])
    const listTemporaryFiles = async () =>
      (await readdir(join(directory, '.scratch'), { withFileTypes: true })).filter((entry) => entry.isFile())
    await expect.poll(listTemporaryFiles, POLL_OPTIONS).toEqual([])
  },
)
