import { connect } from 'node:net'
import { text } from 'node:stream/consumers'
import { range } from 'es-toolkit'
import sharp from 'sharp'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { OPERATIONS } from '../packages/api/openapi/operations.ts'
import { encodeUtf8, sha256Hex } from '../packages/core/bytes.ts'
import { listStoreKeys } from '../packages/core/testing/store-contract.ts'
import { createKey, listKeys, revokeKey } from '../packages/service/api-keys.ts'
import {
  createFormRequest,
  createInvoice,
  createJsonRequest,
  createPdf,
  PASSWORD,
  QUESTION,
  readLockedInvoice,
  UNANSWERABLE,
  useService,
  withKey,
} from './testing/service.ts'

const { serve, createManualService, getEngine } = useService()
const UNKNOWN_DOCUMENT = `/v1/documents/${'0'.repeat(64)}`

describe('documents and questions', () => {
  test('answers in one call, and then by id', async () => {
    const { call } = await serve()
    const bytes = await createInvoice()
    const { status, body } = await call('/v1/ask', createFormRequest(bytes, { question: QUESTION }))
    expect(status).toBe(200)
    expect(body).toMatchObject({ answered: true, answer: 'INV-2041', document: await sha256Hex(bytes) })
    expect(body.citations[0]).toMatchObject({ page: 1, boxes: [{ top: expect.closeTo(0.115, 1) }] })

    const many = await call(
      `/v1/documents/${body.document}/ask`,
      createJsonRequest({ questions: [QUESTION, UNANSWERABLE] }),
    )
    expect(many.body.answers).toEqual([body, expect.objectContaining({ answered: false, reason: 'not_found' })])
  })

  test('indexes after responding, then lists, renders and deletes', async () => {
    const { call, store } = await serve()
    const added = await call('/v1/documents', createFormRequest(await createInvoice()))
    expect(added).toMatchObject({ status: 202, body: { status: 'indexing', name: 'invoice.pdf' } })
    const path = added.headers.get('location')!
    const ready = (await call(`${path}?wait=60`)).body
    expect(ready).toMatchObject({ status: 'ready', pageCount: 1, progress: { done: 1, total: 1 }, warnings: [] })
    expect(await call('/v1/documents', createFormRequest(await createInvoice()))).toMatchObject({
      status: 200,
      body: ready,
    })
    expect((await call('/v1/documents')).body).toEqual({ documents: [ready], next: null })

    const image = await call(`${path}/pages/1?size=396&format=png&highlight=0.1,0.1,0.2,0.02`)
    expect(await sharp(image.body).metadata()).toMatchObject({ format: 'png', width: 306, height: 396 })
    expect((await call(`${path}/pages/2`)).body).toMatchObject({
      code: 'not_found',
      message: expect.stringMatching(/no page 2/),
    })

    expect((await call(path, { method: 'DELETE' })).status).toBe(204)
    expect((await call(path)).status).toBe(404)
    expect((await call(path, { method: 'DELETE' })).status).toBe(404)
    expect(await listStoreKeys(store, 'serve/')).toEqual([])
  })

  test('pages through a list', async () => {
    const { call } = createManualService()
    const ids = []
    for (const n of range(5))
      ids.push((await call('/v1/documents', createFormRequest(await createInvoice(`A-${n}`)))).body.id)
    const pages = []
    for (let next = ''; next !== null;) {
      const { body } = await call(`/v1/documents?limit=2${next && `&cursor=${next}`}`)
      pages.push(body.documents.map(({ id }) => id))
      next = body.next
    }
    ids.sort()
    expect(pages).toEqual([ids.slice(0, 2), ids.slice(2, 4), ids.slice(4)])
  })

  test('reads joined documents as one', async () => {
    const { client } = await serve()
    const first = await client.upload(await createPdf([['Garden notes.'], ['More garden notes.']]))
    const second = await client.upload(await createInvoice())
    expect(await client.ask([first.id, second.id], QUESTION)).toMatchObject({
      answer: 'INV-2041',
      citations: [{ page: 3 }],
    })
  })

  test('costs a few reads and no write for a question on an indexed document', async () => {
    const first = await serve()
    const { id } = await first.client.upload(await createInvoice())
    const key = await createKey('serve', first.store)
    const { call, store } = createManualService({ adapters: { store: { ...first.store } } })
    const [get, put, list] = [vi.spyOn(store, 'get'), vi.spyOn(store, 'put'), vi.spyOn(store, 'list')]
    expect(
      (await call(`/v1/documents/${id}/ask`, withKey(key, createJsonRequest({ question: QUESTION })))).body.answer,
    ).toBe('INV-2041')
    expect(get.mock.calls.length).toBeLessThanOrEqual(6)
    expect([put.mock.calls, list.mock.calls]).toEqual([[], []])
  })

  test('serves a locked file only with its password, which it never keeps', async () => {
    const { call, store, logs, jobs } = createManualService()
    const bytes = await readLockedInvoice()
    expect((await call('/v1/documents', createFormRequest(bytes))).body.code).toBe('password_required')
    expect((await call('/v1/documents', createFormRequest(bytes, { password: 'no' }))).body.code).toBe('wrong_password')
    expect(await listStoreKeys(store)).toEqual([])

    const { body } = await call('/v1/documents', createFormRequest(bytes, { password: PASSWORD }))
    expect(body).toMatchObject({ status: 'ready', locked: true })
    const path = `/v1/documents/${body.id}`
    const ask = async (password?: string) =>
      (await call(`${path}/ask`, createJsonRequest({ question: QUESTION, password }))).body
    expect(await ask(PASSWORD)).toMatchObject({ answer: 'INV-2041' })
    expect(await ask()).toMatchObject({ code: 'password_required' })
    expect(await ask('no')).toMatchObject({ code: 'wrong_password' })
    expect((await call(`${path}/pages/1`)).body.code).toBe('password_required')
    const headers = { 'x-pinpage-password': encodeURIComponent(PASSWORD) }
    expect((await call(`${path}/pages/1?size=50`, { headers })).headers.get('cache-control')).toBe('no-store')

    const stored = await Promise.all(
      (await listStoreKeys(store)).map(async (key) => Buffer.from((await store.get(key))!.bytes)),
    )
    expect(stored.join() + JSON.stringify([logs, jobs])).not.toContain(PASSWORD)
  })
})

test('accepts a chunked body, and rejects one over the limit with an error body', async () => {
  const { call } = await serve({ settings: { uploadMegabytes: 0.1 } })
  const toChunkedRequest = (init: RequestInit) => {
    const { body, headers } = new Request('http://localhost', init)
    return { method: 'POST', body, headers, duplex: 'half' }
  }
  expect((await call('/v1/documents', toChunkedRequest(createFormRequest(await createInvoice())))).status).toBe(202)
  for (const init of [
    createFormRequest(new Uint8Array(20_000_000)),
    toChunkedRequest(createFormRequest(new Uint8Array(20_000_000))),
  ]) {
    expect((await call('/v1/documents', init)).body.code).toBe('too_large')
  }
})

describe('presigned uploads', () => {
  const requestUpload = async (call, bytes: Uint8Array) => {
    const request = createJsonRequest({ sha256: await sha256Hex(bytes), size: bytes.length, name: 'big.pdf' })
    return { request, ...(await call('/v1/documents', request)).body }
  }

  test('take only the bytes that were announced', async () => {
    const { call, drain, store } = createManualService()
    const [bytes, other] = [await createInvoice('INV-1'), await createInvoice('INV-2')]
    const { request, id, status, upload } = await requestUpload(call, bytes)
    expect(status).toBe('awaiting_upload')
    const put = (body, url = upload.url) => call(url, { method: 'PUT', body })
    expect((await put(other)).body.code).toBe('hash_mismatch')
    expect((await put(bytes.with(20, 0))).body.code).toBe('hash_mismatch')
    expect((await put(bytes.slice(1))).body.code).toBe('hash_mismatch')
    expect((await put(bytes, `${upload.url.slice(0, -4)}AAAA`)).status).toBe(403)
    expect(await listStoreKeys(store, '_uploads/')).toEqual([])

    expect((await put(bytes)).status).toBe(204)
    expect((await call('/v1/documents', request)).status).toBe(202)
    await drain()
    expect((await call('/v1/documents', request)).body).toMatchObject({ id, status: 'ready', name: 'big.pdf' })
    expect(await listStoreKeys(store, '_uploads/')).toEqual([])
  })

  test('expire', async () => {
    const { call } = createManualService()
    const bytes = await createInvoice()
    const { upload } = await requestUpload(call, bytes)
    vi.setSystemTime(Date.parse(upload.expiresAt) + 2000)
    onTestFinished(() => void vi.useRealTimers())
    expect((await call(upload.url, { method: 'PUT', body: bytes })).status).toBe(403)
  })

  test("are checked again by the worker, in case the store doesn't", async () => {
    const presigner = async ({ key }) => ({ url: key, headers: {} })
    const { call, drain, store } = createManualService({ options: { presigner } })
    const { request, id, upload } = await requestUpload(call, await createInvoice('INV-1'))
    await store.put(upload.url, await createInvoice('INV-2'))
    await call('/v1/documents', request)
    await drain()
    expect((await call(`/v1/documents/${id}`)).body).toMatchObject({
      status: 'failed',
      error: { code: 'hash_mismatch' },
    })
    expect((await listStoreKeys(store)).filter((key) => /source|_uploads|features/.test(key))).toEqual([])

    await store.put(upload.url, await createInvoice('INV-1'))
    await call('/v1/documents', request)
    await drain()
    expect((await call(`/v1/documents/${id}/ask`, createJsonRequest({ question: QUESTION }))).body.answer).toBe('INV-1')
  })
})

describe('keys', () => {
  test("keep one tenant from another's documents", async () => {
    const { call, store, drain } = createManualService()
    const [acme, beta] = [await createKey('acme', store), await createKey('beta', store)]
    const bytes = await createInvoice()
    const { id } = (await call('/v1/documents', withKey(acme, createFormRequest(bytes)))).body
    const own = (await call('/v1/documents', withKey(beta, createFormRequest(await createInvoice('B-1'))))).body.id
    await drain()
    const path = `/v1/documents/${id}`
    for (const [route, init] of [
      [path, {}],
      [`${path}/pages/1`, {}],
      [`${path}/ask`, createJsonRequest({ question: QUESTION })],
      [`/v1/documents/${own}/ask`, createJsonRequest({ question: QUESTION, join: [id] })],
      [path, { method: 'DELETE' }],
    ] as const) {
      expect((await call(route, withKey(beta, init))).status, route).toBe(404)
    }
    expect((await call('/v1/documents', withKey(beta))).body.documents).toMatchObject([{ id: own }])
    const byHash = await call('/v1/documents', withKey(beta, createJsonRequest({ sha256: id, size: bytes.length })))
    expect(byHash.body.status).toBe('awaiting_upload')
    expect((await call(path, withKey(acme))).body.status).toBe('ready')
  })

  test('are stored hashed, and stop at once when revoked, without opening the server', async () => {
    const { call, store } = createManualService()
    expect((await call('/v1/documents')).status).toBe(200)
    const key = await createKey('acme', store)
    const [storeKey] = await listStoreKeys(store)
    expect(storeKey + new TextDecoder().decode((await store.get(storeKey!))!.bytes)).not.toContain(key.slice(3))
    expect((await call('/v1/documents', withKey(key))).status).toBe(200)
    await revokeKey((await listKeys(store))[0]!.id, store)
    for (const init of [withKey(key), withKey('other'), {}]) {
      const { status, headers } = await call('/v1/documents', init)
      expect([status, headers.get('www-authenticate')]).toEqual([401, 'Bearer'])
    }
  })

  test('guard every documented call but the open ones', async () => {
    const { call } = createManualService({ options: { keyless: false } })
    for (const { method, path, security } of OPERATIONS) {
      const route = path.replace('{id}', '0'.repeat(64)).replace('{page}', '1')
      for (const spelling of [route, `${route}/`]) {
        expect((await call(spelling, { method: method.toUpperCase() })).status, spelling).toBe(
          security === 'none' ? 200 : 401,
        )
      }
    }
  })

  test.each(['inbox', 'results', 'slack-t1', 'mail-a', 'Acme', '_keys', '../a', ''])('are refused to %j', (tenant) =>
    expect(createKey(tenant, createManualService().store)).rejects.toMatchObject({ code: 'invalid_request' }),
  )
})

describe('a server without keys', () => {
  test.each([
    [200, 'http://localhost:8080', {}],
    [200, 'http://[::1]:8080', {}],
    [200, 'http://127.0.0.1:8080', { origin: 'http://127.0.0.1:8080', 'sec-fetch-site': 'same-origin' }],
    [401, 'http://rebound.example:8080', { origin: 'http://rebound.example:8080' }],
    [401, 'http://127.0.0.1.example', {}],
    [401, 'http://localhost:8080', { host: 'rebound.example' }],
    [401, 'http://localhost:8080', { origin: 'http://localhost:3000' }],
    [401, 'http://localhost:8080', { origin: 'null' }],
    [401, 'http://localhost:8080', { 'sec-fetch-site': 'cross-site' }],
    [401, 'http://localhost:8080', { 'sec-fetch-site': 'same-site' }],
    [401, 'http://localhost:8080', { referer: 'http://localhost:8080.example/' }],
    [401, 'http://localhost:8080', { 'x-forwarded-for': '127.0.0.1' }],
    [401, 'http://localhost:8080', { forwarded: 'for=192.0.2.1' }],
    [401, 'http://localhost:8080', { via: '1.1 proxy' }],
    [401, 'http://localhost:8080', { 'x-real-ip': '192.0.2.1' }],
    [401, 'http://localhost:8080', { 'cf-connecting-ip': '192.0.2.1' }],
    [401, 'http://localhost:8080', { authorization: 'Bearer pp_unknown' }],
  ])('gives %i at %s with %j', async (status, origin, headers) => {
    expect((await createManualService().call(`${origin}/v1/documents`, { headers })).status).toBe(status)
  })

  test('takes HTTP/1.0 as the sign of a proxy', async () => {
    const { host, hostname, port } = new URL((await serve()).url)
    const socket = connect(Number(port), hostname)
    socket.write(`GET /v1/documents HTTP/1.0\r\nHost: ${host}\r\n\r\n`)
    expect(await text(socket)).toMatch(/^HTTP\/1.1 401[\s\S]*through a proxy/)
  })

  test('needs one while Slack is on', async () => {
    const { call, needsKey } = await serve({ settings: { slackSigningSecret: 'secret', slackBotToken: 'token' } })
    expect([needsKey, (await call('/v1/documents')).status]).toEqual([true, 401])
    expect(JSON.stringify((await call('/slack/events', createJsonRequest({}))).body)).toMatch(/signature/)
  })
})

describe('errors', () => {
  const ask = (body: unknown) => [`${UNKNOWN_DOCUMENT}/ask`, createJsonRequest(body)] as const
  test.each([
    [422, 'empty_file', /empty/, '/v1/documents', createFormRequest(new Uint8Array())],
    [415, 'unsupported_file', /./, '/v1/documents', createFormRequest(Uint8Array.from(range(300), (n) => n * 7))],
    [422, 'damaged_file', /./, '/v1/documents', createFormRequest(encodeUtf8('%PDF-1.7\n1 0 obj'))],
    [413, 'too_large', /0.01 MB.*presigned/, '/v1/documents', createFormRequest(new Uint8Array(10_001))],
    [413, 'too_large', /0.01 MB.*presigned/, '/v1/ask', createFormRequest(new Uint8Array(200_000))],
    [413, 'too_large', /1000 MB/, '/v1/documents', createJsonRequest({ sha256: 'a'.repeat(64), size: 2e9 })],
    [400, 'invalid_request', /"question" is missing/, '/v1/ask', createFormRequest(encodeUtf8('text'))],
    [400, 'invalid_request', /file=@/, '/v1/ask', createFormRequest(encodeUtf8('text'), { file: 'invoice.pdf' })],
    [400, 'invalid_request', /"page"/, '/v1/ask', createFormRequest(encodeUtf8('text'), { question: 'a', page: '1' })],
    [400, 'invalid_request', /file=@/, '/v1/documents', { method: 'POST', body: '%PDF-1.7' }],
    [400, 'invalid_request', /multipart/, '/v1/ask', createJsonRequest({})],
    [400, 'invalid_request', /isn't JSON/, `${UNKNOWN_DOCUMENT}/ask`, { method: 'POST', body: '{' }],
    [400, 'invalid_request', /either/, ...ask({})],
    [400, 'invalid_request', /either/, ...ask({ question: 'a', questions: ['b'] })],
    [400, 'invalid_request', /empty/, ...ask({ question: ' ? ' })],
    [400, 'invalid_request', /"mode"/, ...ask({ question: 'a', mode: 'best' })],
    [400, 'invalid_request', /"page"/, ...ask({ question: 'a', page: '1' })],
    [413, 'too_large', /1001.*1000/, ...ask({ question: 'a'.repeat(1001) })],
    [413, 'too_large', /51.*50/, ...ask({ questions: Array(51).fill('a') })],
    [413, 'too_large', /1 MB/, ...ask({ question: 'a'.repeat(1_000_001) })],
    [404, 'not_found', /no such document/, ...ask({ question: 'a' })],
    [404, 'not_found', /no such document/, '/v1/documents/..%2F_keys', {}],
    [404, 'not_found', /no such route/, '/v2', {}],
    [405, 'invalid_request', /POST/, '/v1/ask', {}],
  ])('%i %s %s', async (status, code, message, path, init) => {
    const { call, store } = createManualService({ settings: { uploadMegabytes: 0.01 } })
    const reply = await call(path, init)
    const requestId = reply.headers.get('x-request-id')
    expect(reply.body).toEqual({ code, message: expect.stringMatching(message), retryable: false, requestId })
    expect([reply.status, await listStoreKeys(store)]).toEqual([status, []])
  })

  test('a tenant past its rate gets 429, and others are unaffected', async () => {
    const { call, store } = createManualService({ settings: { requestsPerMinute: 2 } })
    const [acme, beta] = [await createKey('acme', store), await createKey('beta', store)]
    const replies = []
    for (const key of [acme, acme, acme, beta]) replies.push(await call('/v1/documents', withKey(key)))
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 429, 200])
    expect(Number(replies[2]!.headers.get('retry-after'))).toBeGreaterThan(10)
  })

  test('a server at capacity returns 503, and then accepts requests again', async () => {
    let full = false
    const { call, drain, jobs } = createManualService({
      settings: { callsAtOnce: 1 },
      options: { isQueueFull: () => full },
    })
    const waiting = call('/v1/ask', createFormRequest(await createInvoice(), { question: QUESTION }))
    await vi.waitUntil(() => jobs.length > 0, { timeout: 20_000 })
    const refused = await call('/v1/documents', createFormRequest(await createInvoice('B-2')))
    expect([refused.status, refused.body.code, refused.headers.get('retry-after')]).toEqual([503, 'busy', '2'])
    await drain()
    expect((await waiting).body.answer).toBe('INV-2041')
    expect((await call('/v1/documents', createFormRequest(await createInvoice('B-2')))).status).toBe(202)
    full = true
    expect((await call('/v1/documents', createFormRequest(await createInvoice('B-3')))).status).toBe(503)
  })
})

test('logs have timings, and no text, name, question or key', async () => {
  const rerank = vi.fn(getEngine().encoders.rerank)
  const { call, store, logs } = await serve({ adapters: { encoders: { ...getEngine().encoders, rerank } } })
  const key = await createKey('acme', store)
  const ask = async (fields = {}) =>
    call('/v1/ask', withKey(key, createFormRequest(await createInvoice(), { question: QUESTION, ...fields })))
  const { headers } = await ask()
  await ask({ pages: 'Harbour' })
  rerank.mockRejectedValue(new Error(`Can't read "Harbour Bakery"\nfor ${QUESTION}`))
  expect((await ask()).status).toBe(500)
  const requestId = headers.get('x-request-id')
  expect(logs).toContainEqual(
    expect.objectContaining({ requestId, route: '/v1/ask', tenant: 'acme', ms: expect.any(Number) }),
  )
  expect(JSON.stringify(logs)).not.toMatch(new RegExp(`INV-|Harbour|invoice|${RegExp.escape(key)}`))
})

test('describes each of its routes, with no external URL', async () => {
  const { app, call } = createManualService({ options: { keyless: false } })
  const { body } = await call('/openapi.json')
  const described = Object.entries(body.paths).flatMap(([path, item]) =>
    Object.keys(item as object).map((method) => `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ':$1')}`),
  )
  const routes = app.routes.filter(({ method }) => method !== 'ALL').map(({ method, path }) => `${method} ${path}`)
  const others = ['GET /openapi.json', 'GET /docs', 'POST /textract', 'POST /mcp', 'PUT /v1/uploads/:token']
  expect(new Set([...described, ...others])).toEqual(new Set(routes))
  for (const [, name] of JSON.stringify(body).matchAll(/"\$ref":"(?:#\/components\/schemas\/)?(.*?)"/g)) {
    expect(body.components.schemas).toHaveProperty([name, 'properties'])
  }
  const page = await (await app.request('/docs')).text()
  expect(page).toContain('/v1/documents/{id}/ask')
  expect(page).not.toMatch(/https?:|<script|undefined/)
})
