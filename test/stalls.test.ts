import { once } from 'node:events'
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { request } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { range } from 'es-toolkit'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { MIN_TRANSFER } from '../packages/api/transfer-rate.ts'
import { PinpageError } from '../packages/core/errors.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createDirectoryStore } from '../packages/local/directory-store.ts'
import { createKey } from '../packages/service/api-keys.ts'
import {
  createFormRequest,
  createInvoice,
  createJsonRequest,
  createPdf,
  QUESTION,
  useService,
  withKey,
} from './testing/service.ts'

const { serve, createManualService } = useService()
const POLL_OPTIONS = { timeout: 60_000, interval: 100 }

describe('a slow body', () => {
  const MULTIPART = { 'content-type': 'multipart/form-data; boundary=x' }

  /** Starts a request whose body is never completed, and waits until the server has received its headers. */
  async function startUpload(url, headers, method = 'POST') {
    const outgoing = request(url, { method, headers: { ...headers, expect: '100-continue' }, agent: false })
    onTestFinished(() => void outgoing.destroy())
    outgoing.on('error', () => undefined).flushHeaders()
    await once(outgoing, 'continue')
    return outgoing
  }

  function useFakeIntervals() {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
    onTestFinished(() => void vi.useRealTimers())
  }

  test.each([
    ['multipart', { ...MULTIPART, 'content-length': 50_000 }],
    ['chunked multipart', MULTIPART],
    ['JSON', { 'content-length': 50_000 }],
    ['presigned', { 'content-length': 50_000 }],
  ])('of a %s request times out and frees its call', async (kind, headers) => {
    const { url, call } = await serve({ settings: { callsAtOnce: 1 } })
    const offer = await call('/v1/documents', createJsonRequest({ sha256: 'a'.repeat(64), size: 50_000 }))
    useFakeIntervals()
    const outgoing = await (kind === 'presigned'
      ? startUpload(url + offer.body.upload.url, headers, 'PUT')
      : startUpload(`${url}/v1/documents`, headers))
    outgoing.write('--x\r\n')
    const upload = async () => (await call('/v1/documents', createFormRequest(await createInvoice()))).status
    await vi.waitUntil(async () => (await call('/v1/documents', createJsonRequest({}))).status === 503, POLL_OPTIONS)
    vi.advanceTimersByTime(MIN_TRANSFER.seconds * 1000)
    const [response] = await once(outgoing, 'response')
    expect([response.statusCode, response.headers.connection]).toEqual([503, 'close'])
    expect(await json(response)).toMatchObject({ code: 'timeout', message: expect.stringMatching(/30 kB in 15/) })
    expect(await upload()).toBe(202)
  })

  test('is accepted for as long as it keeps the minimum rate', async () => {
    const { call } = createManualService()
    const form = new Response(createFormRequest(await createInvoice('INV-1', 5 * MIN_TRANSFER.bytes)).body)
    const bytes = await form.bytes()
    useFakeIntervals()
    async function* sendSlowly() {
      for (const offset of range(0, bytes.length, MIN_TRANSFER.bytes)) {
        await new Promise((resolve) => setTimeout(resolve, 20))
        vi.advanceTimersByTime((MIN_TRANSFER.seconds - 1) * 1000)
        yield bytes.subarray(offset, offset + MIN_TRANSFER.bytes)
      }
    }
    const init = { method: 'POST', headers: form.headers, body: ReadableStream.from(sendSlowly()), duplex: 'half' }
    expect((await call('/v1/documents', init)).status).toBe(202)
  })

  test.each([
    [32, 50_000],
    [3, 85_000_000],
  ])("in %i uploads of %i bytes doesn't block another tenant", async (count, size) => {
    const { url, call, store } = await serve()
    const [acme, beta] = [await createKey('acme', store), await createKey('beta', store)]
    useFakeIntervals()
    for (const _ of range(count)) {
      await startUpload(
        `${url}/v1/documents`,
        withKey(acme, { headers: { ...MULTIPART, 'content-length': size } }).headers,
      )
    }
    await vi.waitUntil(() => vi.getTimerCount() >= count, POLL_OPTIONS)
    const headers = withKey(acme, { headers: { 'content-length': size } }).headers
    const excess = request(`${url}/v1/documents`, { method: 'POST', headers, agent: false })
    onTestFinished(() => void excess.destroy())
    excess.on('error', () => undefined).flushHeaders()
    const [rejected] = await once(excess, 'response')
    expect(rejected.statusCode).toBe(503)
    const form = createFormRequest(await createInvoice('INV-1', 2_000_000))
    expect((await call('/v1/documents', withKey(beta, form))).status).toBe(202)
  })
})

test('a run whose job was never queued is queued by a later status request', async () => {
  const { call, service, jobs, drain } = createManualService()
  vi.spyOn(service.queue, 'send').mockRejectedValueOnce(new PinpageError('store_unavailable', 'The store is down.'))
  expect((await call('/v1/documents', createFormRequest(await createInvoice()))).status).toBe(503)
  const listStatuses = async () => (await call('/v1/documents')).body.documents.map(({ status }) => status)
  expect([await listStatuses(), jobs]).toEqual([['indexing'], []])
  vi.setSystemTime(Date.now() + 30_000)
  onTestFinished(() => void vi.useRealTimers())
  for (const _ of range(2)) await listStatuses()
  expect(jobs).toMatchObject([{ kind: 'index' }])
  await drain()
  expect(await listStatuses()).toEqual(['ready'])
})

test('an inbox file with a Latin-1 name or a long one gets a result, and neither name is logged', async () => {
  const directory = await createTemporaryDirectory()
  const getPath = (parent, name) => Buffer.from(join(directory, parent, 'acme', name), 'latin1')
  await mkdir(getPath('inbox', 'année'), { recursive: true })
  const longNames = ['1', '2'].map((digit) => `${'n'.repeat(247)}${digit}.pdf`)
  for (const name of ['année/café.pdf', ...longNames]) await writeFile(getPath('inbox', name), await createInvoice())
  for (const name of ['année/questions.txt', 'questions.txt']) await writeFile(getPath('inbox', name), QUESTION)
  const { logs } = await serve({ adapters: { store: createDirectoryStore(directory) } })

  const readResult = async (name) => JSON.parse(await readFile(getPath('results', name), 'utf8'))
  const answers = [{ answer: 'INV-2041' }]
  expect(await vi.waitFor(() => readResult('année/café.pdf.json'), POLL_OPTIONS)).toMatchObject({
    file: 'acme/année/café.pdf',
    answers,
  })
  await vi.waitFor(async () => {
    const names = (await readdir(getPath('results', ''))).filter((name) => /^n{241}~[0-9a-f]{8}\.json$/.test(name))
    const results = (await Promise.all(names.map(readResult))).toSorted((a, b) => a.file.localeCompare(b.file))
    expect(results).toMatchObject(longNames.map((name) => ({ file: `acme/${name}`, answers })))
  }, POLL_OPTIONS)
  expect(JSON.stringify(logs)).not.toMatch(/nnnn|\.pdf/)
})

describe('a ready document', () => {
  async function addDocuments(...files) {
    const service = createManualService()
    const ids: string[] = []
    for (const [name, bytes] of files) {
      ids.push((await service.call('/v1/documents', createFormRequest(await bytes, { name }))).body.id)
    }
    await service.drain()
    return { ...service, ids, path: `/v1/documents/${ids[0]}` }
  }

  test('renders 200 full-page highlights without blocking the event loop, and rejects more', async () => {
    const { call, path } = await addDocuments(['a.pdf', createInvoice()])
    const render = (count) => call(`${path}/pages/1?size=4000&highlight=${Array(count).fill('0,0,1,1').join(';')}`)
    const expected = await render(1)
    // CPU time, unlike elapsed time, doesn't depend on the machine's load.
    const before = process.threadCpuUsage()
    const { status, body } = await render(200)
    expect(process.threadCpuUsage(before).user).toBeLessThan(1_000_000)
    expect([status, Buffer.from(body).equals(Buffer.from(expected.body))]).toEqual([200, true])
    expect(await render(201)).toMatchObject({ status: 413, body: { message: expect.stringMatching(/201 boxes/) } })
  })

  test('rejects unknown and repeated query parameters by name', async () => {
    const { call, path } = await addDocuments(['a.pdf', createInvoice()])
    const ask = createJsonRequest({ question: QUESTION })
    for (const [url, init, message] of [
      ['/v1/documents?limt=1&page=2', {}, 'parameters "limt", "page". This route takes "limit", "cursor".'],
      [`${path}?wait=1&wait=2`, {}, 'more than one "wait"'],
      [`${path}/pages/1/?width=9`, {}, '"width"'],
      [`${path}/ask?pages=2`, ask, 'parameter "pages". This route takes none.'],
      ['/v1/ask?mode=fast', ask, '"mode"'],
      [`${path}?force`, { method: 'DELETE' }, '"force"'],
    ]) {
      expect(await call(url, init)).toMatchObject({ status: 400, body: { message: expect.stringContaining(message) } })
    }
    expect((await call(`${path}?wait=1`)).status).toBe(200)
  })

  test('that is joined to another names the file of each citation', async () => {
    const notes = createPdf([['Garden notes.'], ['More garden notes.']])
    const { call, path, ids } = await addDocuments(['notes.pdf', notes], ['invoice.pdf', createInvoice()])
    expect((await call(`${path}/ask`, createJsonRequest({ question: QUESTION, join: [ids[1]] }))).body).toMatchObject({
      file: 'invoice.pdf',
      citations: [{ page: 3, document: ids[1], file: 'invoice.pdf', filePage: 1 }],
    })
  })
})
