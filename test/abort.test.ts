import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { range } from 'es-toolkit'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import type { Encoders } from '../packages/core/ports/encoders.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createPinpage } from '../packages/local/index.ts'
import { COMMAND, startProgram } from './testing/programs.ts'
import {
  createFormRequest,
  createInvoice,
  createJsonRequest,
  createLongReport,
  QUESTION,
  useService,
} from './testing/service.ts'

const { serve, createManualService, getEngine } = useService()
const POLL_OPTIONS = { timeout: 120_000, interval: 20 }

describe('a client that disconnects', () => {
  const questions = range(10).map((index) => `What is the total due on line ${index}?`)
  const toChunked = ({ body, ...init }: RequestInit) => ({ ...init, body: new Response(body).body, duplex: 'half' })

  test.each([
    ['with Content-Length', (init: RequestInit) => init],
    ['with a chunked body', toChunked],
  ])('aborts the running model call and the other nine questions, %s', async (_, encode) => {
    const rerank = vi.fn<Encoders['rerank']>(async (_input, options) => {
      await once(options!.signal!, 'abort')
      throw options!.signal!.reason
    })
    const adapters = { encoders: { ...getEngine().encoders, rerank } }
    const { url, client, call, logs } = await serve({ adapters, settings: { callsAtOnce: 1 } })
    const { id } = await client.upload(await createInvoice())
    const path = `/v1/documents/${id}/ask`

    const controller = new AbortController()
    const response = fetch(url + path, { ...encode(createJsonRequest({ questions })), signal: controller.signal })
    await vi.waitUntil(() => rerank.mock.calls.length > 0, POLL_OPTIONS)
    controller.abort()
    await expect(response).rejects.toMatchObject({ name: 'AbortError' })
    const entry = await vi.waitUntil(() => logs.find(({ route }) => route === '/v1/documents/:id/ask'), POLL_OPTIONS)
    expect([entry.status, entry.code]).toEqual([499, undefined])
    expect(rerank.mock.calls.map(([{ question }]) => question)).toEqual([questions[0]])

    // The only request slot is free again.
    rerank.mockImplementation(getEngine().encoders.rerank)
    expect((await call(path, createJsonRequest({ question: QUESTION }))).body.answer).toBe('INV-2041')
  })

  test('stops waiting for a document, which is still indexed', async () => {
    const { call, jobs, drain, logs } = createManualService()
    const controller = new AbortController()
    const request = createFormRequest(await createInvoice(), { question: QUESTION })
    const response = call('/v1/ask', { ...request, signal: controller.signal })
    await vi.waitUntil(() => jobs.length > 0, POLL_OPTIONS)
    controller.abort('Client connection prematurely closed.')
    await response
    expect(logs).toMatchObject([{ route: '/v1/ask', status: 499 }])
    await drain()
    expect((await call('/v1/documents')).body.documents).toMatchObject([{ status: 'ready' }])
  })
})

describe("the library's signal", () => {
  async function createLibrary(options = {}) {
    const pinpage = await createPinpage({ store: await createTemporaryDirectory(), mode: 'fast', ...options })
    onTestFinished(pinpage.close)
    return pinpage
  }
  const reason = new Error('Cancelled by the caller.')

  test('rejects one question with its reason, and leaves a concurrent one unaffected', async () => {
    const document = await (await createLibrary()).open(await createInvoice())
    const controller = new AbortController()
    const [aborted, other] = [document.ask(QUESTION, { signal: controller.signal }), document.ask(QUESTION)]
    setImmediate(() => controller.abort(reason))
    await expect(aborted).rejects.toBe(reason)
    expect((await other).answer).toBe('INV-2041')
  })

  test('stops indexing, which the next call resumes', async () => {
    const controller = new AbortController()
    let pagesDone = 0
    const pinpage = await createLibrary({
      onProgress({ done, unit }) {
        if (unit !== 'pages') return
        pagesDone = done
        controller.abort(reason)
      },
    })
    const report = await createLongReport()
    await expect(pinpage.ask(QUESTION, report, { signal: controller.signal })).rejects.toBe(reason)
    expect(pagesDone).toBeLessThan(70)
    expect((await pinpage.ask(QUESTION, report)).answer).toBe('INV-6600')
  })

  test('must be an AbortSignal', async () => {
    const pinpage = await createLibrary()
    const options = { signal: new AbortController() }
    await expect(pinpage.ask(QUESTION, 'a.pdf', options)).rejects.toThrow('"signal" is not valid')
    await expect(pinpage.open('a.pdf', options)).rejects.toThrow('"signal" is not valid')
  })
})

test('Ctrl-C ends a batch by SIGINT, with no error line and no model process left', async () => {
  const directory = await createTemporaryDirectory()
  await writeFile(join(directory, 'a.pdf'), await createInvoice())
  const lines = range(2000).map((id) => `${JSON.stringify({ id, files: ['a.pdf'], question: QUESTION })}\n`)
  await writeFile(join(directory, 'questions.jsonl'), lines)
  const env = { ...process.env, PINPAGE_STORE: join(directory, 'store'), PINPAGE_MODE: 'fast' }
  const { child, output, stop } = startProgram(process.execPath, [COMMAND, 'batch', 'questions.jsonl'], env, directory)
  onTestFinished(() => stop())
  await vi.waitUntil(() => output().includes('INV-2041'), POLL_OPTIONS)

  const listProcesses = () =>
    execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='], { encoding: 'utf8' })
      .trim()
      .split('\n')
      .map((row) => row.trim().split(/\s+/))
      .filter(([, , state]) => !state!.startsWith('Z'))
  const modelPids = listProcesses().flatMap(([pid, parent]) => (Number(parent) === child.pid ? [pid] : []))
  expect(modelPids).not.toEqual([])

  const closed = once(child, 'close')
  child.kill('SIGINT')
  expect(await closed).toEqual([null, 'SIGINT'])
  expect(output()).not.toMatch(/"error"|pinpage:/)
  await expect.poll(() => listProcesses().filter(([pid]) => modelPids.includes(pid)), { timeout: 10_000 }).toEqual([])
})
