import { range } from 'es-toolkit'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { verifyWebhook } from '../packages/api/client/index.ts'
import { decodeJson, encodeJson, encodeUtf8 } from '../packages/core/bytes.ts'
import { PinpageError } from '../packages/core/errors.ts'
import { PAGE_VECTOR_WIDTH } from '../packages/core/ports/encoders.ts'
import type { Store } from '../packages/core/ports/store.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { listStoreKeys } from '../packages/core/testing/store-contract.ts'
import { startTestServer } from './testing/loopback.ts'
import {
  createFormRequest,
  createInvoice,
  createJsonRequest,
  createLongReport,
  createPdf,
  QUESTION,
  useService,
  withKey,
} from './testing/service.ts'

const { serve, createManualService, getEngine } = useService()
const SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`
const POLL_OPTIONS = { timeout: 60_000, interval: 100 }

/** The real opener, which calls `onPage` before it reads a page and records the page in `read`. */
function spyOnOpener(onPage: (page: number) => unknown = () => undefined) {
  const read: number[] = []
  const { opener } = getEngine()
  const open: typeof opener.open = async (...args) => {
    const file = await opener.open(...args)
    const readPage = async (page: number) => {
      await onPage(page)
      read.push(page)
      return file.readPage(page)
    }
    return { ...file, readPage }
  }
  return { read, opener: { ...opener, open } }
}

function advanceTime(ms: number) {
  vi.setSystemTime(Date.now() + ms)
  onTestFinished(() => void vi.useRealTimers())
}

describe('a long document', () => {
  async function startIndexing(setup = {}) {
    const service = createManualService(setup)
    const path = (await service.call('/v1/documents', createFormRequest(await createLongReport()))).headers.get(
      'location',
    )!
    const first = service.jobs.shift()!
    await service.deliver(first)
    const status = async () => (await service.call(path)).body
    return { ...service, path, first, parts: service.jobs.splice(0), status }
  }

  test('fans out by parts, and reads each page once whatever the order and repeats', async () => {
    const { read, opener } = spyOnOpener()
    const settings = { webhookUrl: 'http://127.0.0.1:9/', webhookSecret: SECRET }
    const { parts, first, deliver, status, call, path, jobs, store } = await startIndexing({
      adapters: { opener },
      settings,
    })
    expect(parts.map(({ part }) => part)).toEqual([0, 1, 2])
    for (const job of [parts[2]!, first, parts[2]!]) await deliver(job)
    expect(await status()).toMatchObject({ status: 'indexing', progress: { done: 6, total: 70 } })
    const raced = await Promise.allSettled([parts[0]!, parts[0]!, parts[1]!].map((job) => deliver(job)))
    expect(raced.filter(({ status }) => status === 'rejected')).toMatchObject([{ reason: { code: 'busy' } }])
    for (const job of [...parts, first]) await deliver(job)

    expect(read.toSorted((a, b) => a - b)).toEqual(range(1, 71))
    expect(jobs).toMatchObject([{ kind: 'webhook' }])
    expect((await call(`${path}/ask`, createJsonRequest({ question: QUESTION }))).body).toMatchObject({
      answer: 'INV-6600',
      citations: [{ page: 66 }],
    })
    expect((await listStoreKeys(store)).filter((key) => /\/run/.test(key))).toEqual([])
  })

  test("takes over a killed worker's part when its lease has expired", async () => {
    const { parts, deliver, store, status } = await startIndexing()
    const { id, token } = parts[0]!
    await store.put(`serve/documents/${id}/runs/${token}/leases/part-0`, encodeJson({ expires: Date.now() + 600_000 }))
    await expect(deliver(parts[0]!, true)).rejects.toMatchObject({ code: 'busy' })
    advanceTime(600_001)
    for (const job of parts) await deliver(job)
    expect(await status()).toMatchObject({ status: 'ready' })
  })

  test('stays deleted when it is deleted while a part is being read', async () => {
    let remove = async (): Promise<unknown> => undefined
    const { opener } = spyOnOpener((page) => page === 65 && remove())
    const { parts, first, deliver, call, path, store, jobs } = await startIndexing({ adapters: { opener } })
    remove = () => call(path, { method: 'DELETE' })
    for (const job of [...parts.toReversed(), first]) await deliver(job)
    expect([(await call(path)).status, await listStoreKeys(store), jobs]).toEqual([404, [], []])
  })

  test('is reported as failed once nothing has worked on it for an hour', async () => {
    const { status } = await startIndexing()
    advanceTime(3_601_000)
    expect(await status()).toMatchObject({ status: 'failed', error: { code: 'timeout', retryable: true } })
  })
})

describe('failures', () => {
  test('encoders that stay down fail the document with the reason, and the next question starts it again', async () => {
    const down = new PinpageError('encoders_unavailable', 'The endpoint is asleep.')
    const embedTexts = vi.fn(getEngine().encoders.embedTexts).mockRejectedValueOnce(down).mockRejectedValueOnce(down)
    const { call, jobs, deliver, drain } = createManualService({
      adapters: { encoders: { ...getEngine().encoders, embedTexts } },
    })
    const path = (await call('/v1/documents', createFormRequest(await createInvoice()))).headers.get('location')!
    await expect(deliver(jobs[0]!)).rejects.toBe(down)
    expect((await call(path)).body.status).toBe('indexing')
    await drain(true)
    expect((await call(path)).body).toMatchObject({
      status: 'failed',
      error: { message: down.message, retryable: true },
    })

    const asking = call(`${path}/ask`, createJsonRequest({ question: QUESTION }))
    await vi.waitUntil(() => jobs.length > 0, POLL_OPTIONS)
    await drain()
    expect((await asking).body.answer).toBe('INV-2041')
  })

  test("a store that fails at any one call gives a retryable error, and then a clean run's answer", async () => {
    const bytes = await createInvoice()
    let expected: unknown
    for (let failAt = 0, calls = 1; failAt <= calls; failAt++) {
      const inner = createMemoryStore()
      let count = 0
      const check = () => {
        if (++count === failAt) throw new PinpageError('store_unavailable', 'The store is down.')
      }
      const store: Store = {
        get: async (...args) => check() ?? inner.get(...args),
        put: async (...args) => check() ?? inner.put(...args),
        delete: async (...args) => check() ?? inner.delete(...args),
        async *list(...args) {
          yield* check() ?? inner.list(...args)
        },
      }
      const { call, jobs, deliver } = createManualService({ adapters: { store } })
      const callWithRetry = async (path: string, init: RequestInit) => {
        const reply = await call(path, init)
        if (reply.status < 300) return reply
        expect(reply.body, `call ${failAt}`).toMatchObject({ code: 'store_unavailable', retryable: true })
        return call(path, init)
      }
      const { id } = (await callWithRetry('/v1/documents', createFormRequest(bytes))).body
      for (const job of jobs) await deliver(job).catch(() => deliver(job))
      const { body } = await callWithRetry(`/v1/documents/${id}/ask`, createJsonRequest({ question: QUESTION }))
      if (failAt === 0) [expected, calls] = [body, count]
      expect(body, `call ${failAt}`).toEqual(expected)
    }
    expect(expected).toMatchObject({ answer: 'INV-2041' })
  })

  test('a store that stalls gives a retryable error at the deadline, never a 404', async () => {
    const { client, store } = await serve()
    const { id } = await client.upload(await createInvoice())
    const stalled = { ...store, get: () => new Promise<never>(() => undefined) }
    const { call } = createManualService({ adapters: { store: stalled }, settings: { deadlineSeconds: 0.05 } })
    const path = `/v1/documents/${id}`
    for (const reply of await Promise.all([
      call(path),
      call(path, withKey('pp_any')),
      call(`${path}/pages/1`),
      call(`${path}/ask`, createJsonRequest({ question: QUESTION })),
      call('/v1/documents'),
      call('/v1/documents', createFormRequest(await createInvoice())),
    ])) {
      expect([reply.status, reply.body.retryable, reply.headers.get('retry-after')]).toEqual([503, true, '1'])
    }
  })

  test('corrupt features and manifests are recomputed, and so is everything after a fingerprint change', async () => {
    const { client, store } = await serve()
    const { id } = await client.upload(await createInvoice())
    const expected = await client.ask(id, QUESTION)
    for (const damaged of [/features/, /features|manifest/]) {
      for (const key of await listStoreKeys(store)) if (damaged.test(key)) await store.put(key, encodeUtf8('damaged'))
      expect(await (await serve({ adapters: { store } })).client.ask(id, QUESTION)).toEqual(expected)
    }
    const { read, opener } = spyOnOpener()
    const changed = await serve({ adapters: { store, opener: { ...opener, getFingerprint: async () => 'another' } } })
    expect(await changed.client.ask(id, QUESTION)).toEqual(expected)
    expect(read).toEqual([1])
  })
})

describe('the deadline', () => {
  test('gives 202 while indexing continues, and `not_ready` to a question by id', async () => {
    const { call, settings, drain } = createManualService()
    await call('/v1/documents', createFormRequest(await createInvoice()))
    settings.deadlineSeconds = 2
    const { status, body } = await call('/v1/ask', createFormRequest(await createInvoice(), { question: QUESTION }))
    expect([status, body.status]).toEqual([202, 'indexing'])
    const ask = () => call(`/v1/documents/${body.id}/ask`, createJsonRequest({ question: QUESTION }))
    expect(await ask()).toMatchObject({ status: 409, body: { code: 'not_ready', retryable: true } })
    settings.deadlineSeconds = 60
    await drain()
    expect((await ask()).body.answer).toBe('INV-2041')
  })

  test('hands a slow question to a worker, whose answer the same call then collects', async () => {
    const rerank = vi.fn(getEngine().encoders.rerank)
    const { call, settings, drain, jobs, engine } = createManualService({
      adapters: { encoders: { ...getEngine().encoders, rerank } },
    })
    const { id } = (await call('/v1/documents', createFormRequest(await createInvoice()))).body
    await drain()
    const ask = () =>
      call(`/v1/documents/${id}/ask`, createJsonRequest({ questions: [QUESTION, 'What is the total due?'] }))
    rerank.mockImplementation(() => new Promise(() => undefined))
    settings.deadlineSeconds = 1
    for (const _ of range(2)) expect(await ask()).toMatchObject({ status: 503, body: { code: 'timeout' } })
    expect(jobs).toMatchObject([{ kind: 'answer' }])
    // On Lambda, the worker is another process.
    engine.memory.clear()
    rerank.mockImplementation(getEngine().encoders.rerank)
    await drain()
    rerank.mockClear()
    expect((await ask()).body.answers).toMatchObject([{ answer: 'INV-2041' }, { answer: '$3,210.00' }])
    expect(rerank).not.toHaveBeenCalled()
  })
})

describe('the inbox', () => {
  const createS3Event = (...keys: string[]) => ({
    Records: keys.map((key) => ({
      eventVersion: '2.0',
      eventName: 's3:ObjectCreated:Put',
      s3: { bucket: { name: 'files' }, object: { key: encodeURIComponent(key).replaceAll('%20', '+') } },
    })),
  })

  function createInbox(adapters = {}) {
    const eventsSecret = 'a-secret-for-events'
    const service = createManualService({ settings: { eventsSecret }, adapters })
    const notify = (...keys: string[]) =>
      service.call('/v1/events/s3', withKey(eventsSecret, createJsonRequest(createS3Event(...keys))))
    async function drop(key: string, bytes: Uint8Array) {
      await service.store.put(key, bytes)
      await notify(key)
    }
    const result = async (path: string) => decodeJson((await service.store.get(`results/${path}.json`))!.bytes)
    return { ...service, notify, drop, result }
  }

  test('answers whichever comes first, and again when the questions change', async () => {
    const { drop, drain, result, store } = createInbox()
    await drop('inbox/acme/May bills/a+b é.pdf', await createInvoice('INV-1'))
    await drop('inbox/acme/May bills/older/c.pdf', await createInvoice('INV-3'))
    await drain()
    expect(await listStoreKeys(store, 'results/')).toEqual([])
    await drop('inbox/acme/May bills/Questions.TXT', encodeUtf8(`\ufeff${QUESTION}\r\n\r\n???\r\n`))
    await drop('inbox/acme/May bills/long.pdf', await createLongReport())
    await drain()
    expect(await result('acme/May bills/a+b é.pdf')).toMatchObject({
      file: 'acme/May bills/a+b é.pdf',
      status: 'ready',
      answers: [
        { question: QUESTION, answer: 'INV-1' },
        { question: '???', error: { code: 'invalid_request' } },
      ],
    })
    expect(await result('acme/May bills/long.pdf')).toMatchObject({ answers: [{ answer: 'INV-6600' }, {}] })
    expect(await listStoreKeys(store, 'results/')).toHaveLength(2)

    await drop('inbox/acme/May bills/Questions.TXT', encodeUtf8('What is the total due?'))
    await drain()
    expect(await result('acme/May bills/a+b é.pdf')).toMatchObject({ answers: [{ answer: '$3,210.00' }] })
  })

  test('does the work once for repeated events, and leaves a deleted document deleted', async () => {
    const rerank = vi.fn(getEngine().encoders.rerank)
    const { drop, notify, drain, result, call, store } = createInbox({ encoders: { ...getEngine().encoders, rerank } })
    const keys = ['inbox/serve/a.pdf', 'inbox/serve/questions.txt'] as const
    await drop(keys[0], await createInvoice())
    await drop(keys[1], encodeUtf8(QUESTION))
    await drain()
    const calls = rerank.mock.calls.length
    await call(`/v1/documents/${(await result('serve/a.pdf')).document}`, { method: 'DELETE' })
    await notify(...keys, ...keys, 'inbox/serve/gone.pdf')
    await drain()
    expect([rerank.mock.calls.length, await listStoreKeys(store, 'serve/')]).toEqual([calls, []])
  })

  test('writes the reason for a failure, and continues with the rest', async () => {
    const { drop, drain, result, store, call } = createInbox()
    await drop('inbox/acme/empty.pdf', new Uint8Array())
    await drop('inbox/acme/cut.pdf', encodeUtf8('%PDF-1.7\n1 0 obj'))
    await drop('inbox/acme/.DS_Store', encodeUtf8('x'))
    await drop('inbox/loose.pdf', await createInvoice())
    await drop('inbox/slack-t1/a.pdf', await createInvoice())
    await drain()
    expect(await result('acme/empty.pdf')).toMatchObject({ status: 'failed', error: { code: 'empty_file' } })
    expect(await result('acme/cut.pdf')).toMatchObject({ error: { code: 'damaged_file' } })
    expect(await result('loose.pdf')).toMatchObject({ error: { message: expect.stringMatching(/tenant's directory/) } })
    expect(await listStoreKeys(store, 'slack-t1/')).toEqual([])

    await drop('inbox/acme/cut.pdf', await createInvoice())
    await drain()
    expect(await listStoreKeys(store, 'results/acme/')).toEqual(['results/acme/empty.pdf.json'])
    expect(
      (await call('/v1/events/s3', withKey('another', createJsonRequest(createS3Event('inbox/a/b'))))).status,
    ).toBe(401)
  })

  test('is watched where the store sends no events', async () => {
    const { store } = await serve()
    await store.put('inbox/acme/questions.txt', encodeUtf8(QUESTION))
    await store.put('inbox/acme/a.pdf', await createInvoice())
    const { bytes } = await vi.waitUntil(() => store.get('results/acme/a.pdf.json'), POLL_OPTIONS)
    expect(decodeJson(bytes)).toMatchObject({ answers: [{ answer: 'INV-2041' }] })
  })
})

test('a webhook is signed, and retried with the same id', async () => {
  const deliveries = []
  const receiver = await startTestServer(async ({ request, body, response, count }) => {
    deliveries.push({ id: request.headers['webhook-id'], event: await verifyWebhook(body, request.headers, SECRET) })
    const other = `whsec_${Buffer.alloc(32, 8).toString('base64')}`
    deliveries.at(-1).forged = await verifyWebhook(body, request.headers, other).catch(({ code }) => code)
    response.writeHead(count === 1 ? 500 : 204).end()
  })
  const { client, store } = await serve({ settings: { webhookUrl: receiver.url, webhookSecret: SECRET } })
  const { id } = await client.upload(await createInvoice())
  await vi.waitUntil(
    async () => deliveries.length === 2 && (await listStoreKeys(store, '_queue/')).length === 0,
    POLL_OPTIONS,
  )
  expect(deliveries[0]).toMatchObject({
    forged: 'unauthorized',
    event: { type: 'document.ready', data: { id, tenant: 'serve' } },
  })
  expect(deliveries[1]).toEqual(deliveries[0])
  expect(() => createManualService({ settings: { webhookUrl: receiver.url } })).toThrow(/PINPAGE_WEBHOOK_SECRET/)
})

test('retention removes a document as a whole, and leaves newer ones and the inbox', async () => {
  const { call, drain, deliver, store } = createManualService({ settings: { retentionDays: 30 } })
  const add = async (number: string) =>
    (await call('/v1/documents', createFormRequest(await createInvoice(number)))).body.id
  await add('OLD-1')
  const theirs = `inbox/documents/${'a'.repeat(64)}/source`
  await store.put(theirs, encodeUtf8('theirs'))
  await store.put('_uploads/serve/unfinished', encodeUtf8('half'))
  advanceTime(20 * 86_400_000)
  const newer = await add('NEW-1')
  await drain()
  advanceTime(11 * 86_400_000)
  await deliver({ kind: 'sweep' })
  expect((await listStoreKeys(store)).filter((key) => !key.includes(newer))).toEqual([theirs])
  expect((await call(`/v1/documents/${newer}`)).body.status).toBe('ready')
})

test('in `thorough`, each page is encoded once, at upload', async () => {
  const embedPage = vi.fn(async () => new Float32Array(PAGE_VECTOR_WIDTH).fill(1))
  const { call, drain } = createManualService({
    settings: { mode: 'thorough' },
    adapters: { encoders: { ...getEngine().encoders, embedPage } },
  })
  for (const bytes of [await createInvoice(), await createPdf(range(33).map((page) => [`Week ${page}.`]))])
    await call('/v1/documents', createFormRequest(bytes))
  await drain()
  expect((await call('/v1/documents')).body.documents).toMatchObject([{ status: 'ready' }, { status: 'ready' }])
  expect(embedPage).toHaveBeenCalledTimes(34)
})
