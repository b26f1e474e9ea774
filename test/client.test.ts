import { range } from 'es-toolkit'
import { build } from 'esbuild'
import { expect, onTestFinished, test, vi } from 'vitest'
import { ApiError, createClient } from '../packages/api/client/index.ts'
import { sha256Hex } from '../packages/core/bytes.ts'
import { createKey } from '../packages/service/api-keys.ts'
import { relay, startTestServer } from './testing/loopback.ts'
import { createInvoice, PASSWORD, QUESTION, readLockedInvoice, useService } from './testing/service.ts'

const { serve } = useService()

/** A client that records each request that uploads a file. */
function createSpyingClient(url: string, key?: string) {
  const uploads: string[] = []
  const spy: typeof fetch = (address, init) => {
    if (typeof init?.body === 'object') uploads.push(`${init.method} ${new Headers(init.headers).has('authorization')}`)
    return fetch(address, init)
  }
  return { uploads, client: createClient({ url: `${url}/`, key, fetch: spy }) }
}

test('resolves a follow-up against its history, and rejects a history over the limit', async () => {
  const client = createClient({ url: (await serve()).url })
  const { id } = await client.upload(await createInvoice())
  const turn = { question: 'What was the total in 2022?', answer: null }
  expect(await client.ask(id, 'and in 2023?', { history: [turn] })).toMatchObject({
    resolvedQuestion: 'What was the total in 2023?',
  })
  await expect(client.ask(id, QUESTION, { history: Array(21).fill(turn) })).rejects.toMatchObject({
    code: 'invalid_request',
    message: expect.stringContaining('history'),
  })
})

test('uploads once, waits, asks, lists and deletes', async () => {
  const { client, uploads } = createSpyingClient((await serve()).url)
  const file = new File([await createInvoice()], 'märz "2".pdf')
  const statuses: string[] = []
  const document = await client.upload(file, { onProgress: ({ status }) => statuses.push(status) })
  expect(document).toMatchObject({ status: 'ready', name: 'märz "2".pdf', cached: false })
  expect([statuses[0], statuses.at(-1)]).toEqual(['indexing', 'ready'])
  expect(await client.upload(await createInvoice())).toMatchObject({ id: document.id, cached: true })
  expect(uploads).toEqual(['POST false'])

  const answer = await client.ask(document.id, QUESTION)
  expect(await client.askMany(document.id, [QUESTION])).toEqual([answer])
  const image = await client.pageImage(document.id, 1, { size: 100, highlights: answer.citations[0]!.boxes })
  expect(image.type).toBe('image/jpeg')

  for await (const { id } of client.listDocuments()) await Promise.all(range(2).map(() => client.deleteDocument(id)))
  const error = await client.getDocument(document.id).catch((error) => error)
  expect(error).toBeInstanceOf(ApiError)
  expect(error).toMatchObject({ code: 'not_found', status: 404, requestId: expect.any(String) })
})

test('refuses a path for a file, and reports no deletion at a wrong URL', async () => {
  const { url, client } = await serve()
  await expect(client.upload('invoice.pdf')).rejects.toThrow('not its path')
  const { id } = await client.upload(await createInvoice())
  await expect(createClient({ url: `${url}/v1` }).deleteDocument(id)).rejects.toThrow('no such route')
})

test('sends a large file to the presigned URL, without the key', async () => {
  const { url, store } = await serve()
  const { client, uploads } = createSpyingClient(url, await createKey('acme', store))
  const { id } = await client.upload(await createInvoice('INV-9', 5_000_000))
  expect([uploads, (await client.ask(id, QUESTION)).answer]).toEqual([['PUT false'], 'INV-9'])
})

test('reports why a presigned file failed, and unlocks one that is locked', async () => {
  const { client } = await serve({ settings: { uploadMegabytes: 0.0001 } })
  await expect(client.upload(Uint8Array.from(range(300), (n) => n * 7))).rejects.toMatchObject({
    code: 'unsupported_file',
  })
  const bytes = await readLockedInvoice()
  await expect(client.upload(bytes)).rejects.toMatchObject({ code: 'password_required' })
  await expect(client.upload(bytes, { password: 'no' })).rejects.toMatchObject({ code: 'wrong_password' })
  const { id } = await client.upload(bytes, { password: PASSWORD })
  await client.deleteDocument(id)
  await client.upload(bytes, { password: PASSWORD })
  expect((await client.ask(id, QUESTION, { password: PASSWORD })).answer).toBe('INV-2041')
})

test('retries what is retryable, and nothing else', async () => {
  const { url } = await serve()
  const flaky = await startTestServer((exchange) => {
    const { count, response } = exchange
    if (count === 1) return response.destroy()
    if (count === 2) return response.writeHead(502).end('<html>Bad gateway</html>')
    if (count === 4) return response.writeHead(200, { 'content-length': 99 }).write('{', () => response.destroy())
    return relay(exchange, url)
  })
  const client = createClient({ url: flaky.url })
  expect(await client.upload(await createInvoice())).toMatchObject({ status: 'ready' })
  const before = flaky.requests.length
  await expect(client.ask('0'.repeat(64), QUESTION)).rejects.toMatchObject({ code: 'not_found' })
  expect(flaky.requests.length).toBe(before + 1)
})

test('gives up after its retries, and stops waiting when it is aborted', async () => {
  const down = await startTestServer(({ response }) => response.destroy())
  await expect(createClient({ url: down.url, retries: 1 }).getDocument('a')).rejects.toMatchObject({
    code: 'server_unreachable',
  })
  expect(down.requests).toHaveLength(2)

  const full = await startTestServer(({ response }) => response.writeHead(429, { 'retry-after': 50 }).end())
  const signal = AbortSignal.timeout(1500)
  await expect(createClient({ url: full.url }).getDocument('a', { signal })).rejects.toMatchObject({
    name: 'TimeoutError',
  })
  expect(full.requests).toHaveLength(1)
})

test('hashes without Web Crypto, as on a plain-http page', async () => {
  const server = await startTestServer(({ body, response }) =>
    response.end(JSON.stringify({ id: JSON.parse(String(body)).sha256, status: 'ready' })),
  )
  const bytes = await createInvoice()
  const id = await sha256Hex(bytes)
  vi.stubGlobal('crypto', {})
  onTestFinished(() => void vi.unstubAllGlobals())
  expect((await createClient({ url: server.url }).upload(bytes)).id).toBe(id)
})

test('as built, shares no heavy or Node-only code with the library', async () => {
  const { outputFiles } = await build({
    entryPoints: ['dist/api/client/index.js'],
    bundle: true,
    minify: true,
    write: false,
  })
  expect(outputFiles[0]!.contents.length).toBeLessThan(100_000)
})

test('bundles for a browser with no schema or model code', async () => {
  const { metafile } = await build({
    entryPoints: ['packages/api/client/index.ts'],
    bundle: true,
    write: false,
    metafile: true,
  })
  const packages = Object.keys(metafile.inputs).flatMap(
    (path) => /node_modules\/((@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
  )
  expect(new Set(packages)).toEqual(
    new Set(['@noble/hashes', 'es-toolkit', 'is-network-error', 'p-retry', 'standardwebhooks']),
  )
})
