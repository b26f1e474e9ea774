import { range } from 'es-toolkit'
import pLimit from 'p-limit'
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest'
import { type Exchange, forward, relay, startTestServer } from '../../test/testing/loopback.ts'
import { type Minio, startMinio } from '../../test/testing/minio.ts'
import { isProgramMissing } from '../../test/testing/programs.ts'
import { encodeUtf8 } from '../core/bytes.ts'
import { listStoreKeys, testStoreContract } from '../core/testing/store-contract.ts'
import { createS3Store } from './s3-store.ts'

const UNAVAILABLE = { code: 'store_unavailable', retryable: true }

function sendError({ response }: Exchange, status: number, code: string) {
  response.writeHead(status).end(`<Error><Code>${code}</Code><Message>arn:aws:iam::1:role/secret</Message></Error>`)
}

describe.skipIf(isProgramMissing('minio'))('on MinIO', () => {
  let minio: Minio
  let bucket: string
  beforeAll(async () => {
    minio = await startMinio()
    bucket = await minio.createBucket()
  })
  afterAll(() => minio.stop())
  afterEach(() => void vi.unstubAllEnvs())

  const createStore = (endpoint = minio.url, config = {}) =>
    createS3Store(`s3://${bucket}/${crypto.randomUUID()}`, { endpoint, ...config })
  const createProxiedStore = async (proxy: (exchange: Exchange) => unknown, config = {}) =>
    createStore((await startTestServer(proxy)).url, config)

  testStoreContract(createStore)

  test.each(['AWS_ENDPOINT_URL', 'AWS_ENDPOINT_URL_S3'])('uses path-style requests given only %s', async (variable) => {
    const proxy = await startTestServer((exchange) => relay(exchange, minio.url))
    vi.stubEnv(variable, proxy.url.replace('127.0.0.1', 'localhost'))
    await createS3Store(`s3://${bucket}`).put('key', encodeUtf8('x'))
    expect(proxy.requests.map(({ url }) => url?.split('?')[0])).toEqual([`/${bucket}/key`])
  })

  test('stays within its prefix, with any number of slashes', async () => {
    const ownBucket = await minio.createBucket()
    const openStore = (path: string) => createS3Store(`s3://${ownBucket}${path}`, { endpoint: minio.url })
    await openStore('/a/b').put('one', encodeUtf8('x'))
    await openStore('//a//b/').put('two', encodeUtf8('x'))
    await openStore('/a/bc').put('three', encodeUtf8('x'))
    expect(await listStoreKeys(openStore('/a/b'))).toEqual(['one', 'two'])
    expect(await listStoreKeys(openStore('/'))).toEqual(['a/b/one', 'a/b/two', 'a/bc/three'])
    await expect(openStore('/a/b').get('../bc/three')).rejects.toMatchObject({ code: 'invalid_request' })
  })

  test('lists past one page of keys, and keys with any character', async () => {
    const store = createStore()
    const keys = [...range(1001).map((n) => String(n).padStart(4, '0')), 'z +%20&<é\u0001.pdf']
    await pLimit(8).map(keys, (key) => store.put(key, new Uint8Array()))
    expect(await listStoreKeys(store)).toEqual(keys)
  })

  test('reads an empty range, and a range of an empty object', async () => {
    const store = createStore()
    await store.put('key', encodeUtf8('0123'))
    await store.put('empty', new Uint8Array())
    expect((await store.get('key', { offset: 1, length: 0 }))?.bytes).toHaveLength(0)
    expect((await store.get('empty', { offset: 0, length: 1 }))?.bytes).toHaveLength(0)
  })

  test('reports a missing bucket as an error, never as a missing key', async () => {
    const store = createS3Store('s3://no-such-bucket', { endpoint: minio.url })
    await expect(store.get('key')).rejects.toMatchObject({
      ...UNAVAILABLE,
      message: expect.stringContaining('NoSuchBucket'),
    })
    await expect(store.put('key', encodeUtf8('x'), { ifAbsent: true })).rejects.toMatchObject(UNAVAILABLE)
    await expect(listStoreKeys(store)).rejects.toMatchObject(UNAVAILABLE)
  })

  test.each([
    [409, 'ConditionalRequestConflict'],
    [503, 'SlowDown'],
  ])('retries a write after %i %s', async (status, code) => {
    const store = await createProxiedStore((it) => (it.count <= 2 ? sendError(it, status, code) : relay(it, minio.url)))
    const version = await store.put('key', encodeUtf8('x'), { ifAbsent: true })
    expect(version).toBe((await store.get('key'))!.version)
  })

  test('recognises its own conditional write if the response was lost', async () => {
    const store = await createProxiedStore(async (it) => {
      if (it.count > 1) return relay(it, minio.url)
      await forward(it, minio.url)
      it.response.destroy()
    })
    expect(await store.put('key', encodeUtf8('mine'), { ifAbsent: true })).toBeDefined()
  })

  test.each(['is truncated', 'stalls'])('retries a read when a body %s', async (failure) => {
    const store = await createProxiedStore(
      async (it) => {
        if (it.count !== 2) return relay(it, minio.url)
        const { status, headers, body } = await forward(it, minio.url)
        it.response
          .writeHead(status, headers)
          .write(body.subarray(0, 3), () => failure === 'stalls' || it.response.destroy())
      },
      { requestHandler: { socketTimeout: 2_000 } },
    )
    await store.put('key', encodeUtf8('0123456789'))
    expect(new TextDecoder().decode((await store.get('key'))?.bytes)).toBe('0123456789')
  })
})

test('times out on a server that never responds, and omits the account details of an error response', async () => {
  const silent = await startTestServer(() => undefined)
  const stalled = createS3Store('s3://bucket', { endpoint: silent.url, requestHandler: { socketTimeout: 100 } })
  await expect(stalled.get('key')).rejects.toThrow("The store at s3://bucket didn't respond (timed out).")

  const denying = await startTestServer((exchange) => sendError(exchange, 403, 'AccessDenied'))
  const denied = createS3Store('s3://bucket', { endpoint: denying.url })
  await expect(denied.get('key')).rejects.toThrow(/^The store at s3:\/\/bucket returned 403 \(AccessDenied\)\.$/)
  expect(denying.requests).toHaveLength(1)
})

test.each(['s3://', 's3:/bucket', 's3://two words'])('rejects the location %s', (location) => {
  expect(() => createS3Store(location)).toThrow('must have the form s3://bucket/prefix')
})

test('reports a wrong region and an overlong key as permanent errors', async () => {
  const { url } = await startTestServer((exchange) => {
    exchange.response.setHeader('x-amz-bucket-region', 'eu-west-1')
    sendError(exchange, 301, 'PermanentRedirect')
  })
  const store = createS3Store('s3://bucket/prefix', { endpoint: url })
  await expect(store.get('key')).rejects.toMatchObject({
    message: expect.stringMatching('eu-west-1'),
    retryable: false,
  })
  await expect(store.get('é'.repeat(510))).rejects.toMatchObject({ code: 'invalid_request' })
})
