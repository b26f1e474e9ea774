import { expect, onTestFinished, test, vi } from 'vitest'
import type { Encoders } from '../../core/ports/encoders.ts'
import { encodePayload, MAX_PAYLOAD_BYTES, PAYLOAD_TYPE } from '../../remote/payload.ts'
import { startEndpoint } from './server.ts'

/** An endpoint whose page model blocks until it is released, so that a test can fill the queue. */
async function startBlockedEndpoint(options: Parameters<typeof startEndpoint>[1] = {}) {
  let release = () => {}
  const released = new Promise<void>((resolve) => (release = resolve))
  const embedPage = vi.fn(() => released.then(() => new Float32Array(1)))
  const encoders = { describe: async () => ({}), embedPage, rerank: async () => new Float32Array(1) }
  const onCall = vi.fn()
  const limits = { running: 1, waiting: 1, timeoutMs: 60_000 }
  const endpoint = await startEndpoint(encoders as unknown as Encoders, { limits, onCall, ...options })
  onTestFinished(() => {
    release()
    return endpoint.close()
  })
  const post = (body: BodyInit, init: object = {}) =>
    fetch(`${endpoint.url}/invocations`, { method: 'POST', headers: { 'content-type': PAYLOAD_TYPE }, body, ...init })
  const postPage = (init = {}) =>
    post(encodePayload({ method: 'embedPage', input: { image: new Uint8Array(1) } }), init)
  const waitUntilRunning = () => vi.waitFor(() => expect(embedPage).toHaveBeenCalledOnce(), 30_000)
  return { endpoint, embedPage, onCall, release, post, page: postPage, running: waitUntilRunning }
}

test('listens on loopback, and is healthy only once it is ready', async () => {
  let ready = false
  const { endpoint } = await startBlockedEndpoint({ isReady: () => ready })
  expect(endpoint.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/)
  expect((await fetch(`${endpoint.url}/ping`)).status).toBe(503)
  ready = true
  expect((await fetch(`${endpoint.url}/ping`)).status).toBe(200)
  await expect(startBlockedEndpoint({ port: Number(new URL(endpoint.url).port) })).rejects.toThrow('the port is in use')
})

test('rejects calls when the queue is full, while /ping and short calls succeed', async () => {
  const { endpoint, release, post, page } = await startBlockedEndpoint()
  const calls = [page(), page(), page()]
  const rejected = await Promise.race(calls)
  expect([rejected.status, rejected.headers.get('retry-after')]).toEqual([503, '1'])
  expect(await rejected.json()).toMatchObject({ code: 'busy', retryable: true })
  expect((await fetch(`${endpoint.url}/ping`)).status).toBe(200)
  expect((await post(encodePayload({ method: 'rerank', input: { question: 'a', texts: ['b'] } }))).status).toBe(200)
  release()
  expect((await Promise.all(calls)).map(({ status }) => status).sort()).toEqual([200, 200, 503])
  expect((await page()).status).toBe(200)
})

test("doesn't start a call after the queue's timeout", async () => {
  const { embedPage, page, running } = await startBlockedEndpoint({ limits: { running: 1, waiting: 1, timeoutMs: 10 } })
  page().catch(() => undefined)
  await running()
  expect((await page()).status).toBe(503)
  expect(embedPage).toHaveBeenCalledOnce()
})

test("doesn't start a call whose client has disconnected", async () => {
  const { embedPage, onCall, release, page, running } = await startBlockedEndpoint()
  const first = page()
  await running()
  const controller = new AbortController()
  // One of the two is rejected, which shows that the other is queued.
  await Promise.race([1, 2].map(() => page({ signal: controller.signal }).catch(() => undefined)))
  controller.abort()
  await vi.waitFor(() => expect(onCall).toHaveBeenCalledTimes(2), 30_000)
  release()
  await first
  expect(embedPage).toHaveBeenCalledOnce()
})

test('completes in-flight calls before it closes', async () => {
  const { endpoint, release, page, running } = await startBlockedEndpoint()
  const call = page()
  await running()
  const closed = endpoint.close()
  release()
  expect((await call).status).toBe(200)
  await closed
  await expect(page()).rejects.toThrow()
})

test('rejects a wrong content type, a malformed payload, and an oversized one, buffered or streamed', async () => {
  const { post, page } = await startBlockedEndpoint()
  expect((await page({ headers: { 'content-type': 'text/plain' } })).status).toBe(415)
  expect(await (await post('{"inputs": []}')).json()).toMatchObject({ code: 'invalid_request', retryable: false })
  const large = new Blob([new Uint8Array(MAX_PAYLOAD_BYTES + 1)])
  expect((await post(large)).status).toBe(413)
  expect((await post(large.stream(), { duplex: 'half' })).status).toBe(413)
})
