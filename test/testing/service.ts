import { readFile } from 'node:fs/promises'
import { range } from 'es-toolkit'
import { afterAll, beforeAll, onTestFinished } from 'vitest'
import { createApp } from '../../packages/api/app.ts'
import { createClient } from '../../packages/api/client/index.ts'
import type { AppOptions } from '../../packages/api/context.ts'
import { type Adapters, createEngine } from '../../packages/core/engine.ts'
import type { Job } from '../../packages/core/ports/queue.ts'
import { createMemoryStore } from '../../packages/core/testing/memory-store.ts'
import { createTestPdf, layOutLines } from '../../packages/documents/testing/create-pdf.ts'
import { createLocalEngine, type LocalEngine } from '../../packages/local/engine.ts'
import { startServer } from '../../packages/local/server/server.ts'
import type { Settings } from '../../packages/local/settings.ts'
import { createJobHandlers } from '../../packages/service/jobs.ts'
import type { LogEntry } from '../../packages/service/log.ts'
import type { Service } from '../../packages/service/service.ts'

export const QUESTION = 'What is the invoice number?'
export const UNANSWERABLE = 'Who is the captain of the ship?'

/** A PDF with these lines on each page, and `padding` bytes that no page uses. */
export const createPdf = (pages: string[][], padding = 0) =>
  createTestPdf(
    pages.map((texts) => layOutLines(texts)),
    {
      edit: ({ doc: { context } }) => padding > 0 && context.register(context.stream(new Uint8Array(padding))),
    },
  )

export const PASSWORD = 'sésame 100%'
/** `createInvoice()` encrypted with AES-256. */
export const readLockedInvoice = () => readFile(new URL('../fixtures/locked-invoice.pdf', import.meta.url))

export const createInvoiceLines = (number: string) => [
  `Invoice number: ${number}`,
  'Customer: Harbour Bakery',
  'Total due: $3,210.00',
]
export const createInvoice = (number = 'INV-2041', padding = 0) => createPdf([createInvoiceLines(number)], padding)

/** Three parts, with the invoice on page 66. */
export const createLongReport = () =>
  createPdf(
    range(1, 71).map((page) => (page === 66 ? createInvoiceLines('INV-6600') : [`Garden notes, week ${page}.`])),
  )

export function createFormRequest(bytes: Uint8Array, fields: Record<string, string> = {}): RequestInit {
  const body = new FormData()
  body.set('file', new Blob([bytes as Uint8Array<ArrayBuffer>]), 'invoice.pdf')
  for (const [name, value] of Object.entries(fields)) body.set(name, value)
  return { method: 'POST', body }
}

export const createJsonRequest = (body: unknown): RequestInit => ({
  method: 'POST',
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
})

export const withKey = (key: string, init: RequestInit = {}): RequestInit => ({
  ...init,
  headers: { ...init.headers, authorization: `Bearer ${key}` },
})

export async function readResponse(pending: Response | Promise<Response>) {
  const response = await pending
  const body = response.headers.get('content-type')?.includes('json')
    ? await response.json()
    : await response.arrayBuffer()
  return { status: response.status, headers: response.headers, body }
}

type Setup = { settings?: Partial<Settings>; adapters?: Partial<Adapters> }

/** Loads the real opener and models once for a test file. Each test gets a store of its own. */
export function useService() {
  let local: LocalEngine
  beforeAll(async () => {
    // The first call may have to wait for the models to be built.
    local = await createLocalEngine({ mode: 'fast', workers: 1, deadlineSeconds: 150 })
  })
  afterAll(() => local.close())

  function createFixtures({ settings: overrides, adapters }: Setup) {
    const settings = { ...local.settings, ...overrides }
    const engine = createEngine({ ...local.engine, store: createMemoryStore(), settings, ...adapters })
    const logs: LogEntry[] = []
    return { engine, settings, store: engine.store, logs, log: (entry: LogEntry) => void logs.push(entry) }
  }

  return {
    getEngine: () => local.engine,

    /** A whole server on loopback. */
    async serve(setup: Setup = {}) {
      const fixtures = createFixtures(setup)
      const server = await startServer(fixtures, { log: fixtures.log })
      onTestFinished(server.close)
      const call = (path: string, init?: RequestInit) => readResponse(fetch(server.url + path, init))
      return { ...fixtures, ...server, call, client: createClient({ url: server.url }) }
    },

    /** The app, with a queue whose jobs the test delivers itself. */
    createManualService(setup: Setup & { options?: AppOptions; openBucket?: Service['openBucket'] } = {}) {
      const fixtures = createFixtures(setup)
      const jobs: Job[] = []
      const queue = { send: async (sent: readonly Job[]) => void jobs.push(...structuredClone(sent)) }
      const service: Service = { ...fixtures, queue, openBucket: setup.openBucket }
      const app = createApp(service, { keyless: true, ...setup.options })
      const handlers = createJobHandlers(service)
      const deliver = (job: Job, isLastAttempt = false) => handlers[job.kind]!(job, { attempt: 1, isLastAttempt })
      async function drain(isLastAttempt = false) {
        while (jobs.length > 0) await deliver(jobs.shift()!, isLastAttempt)
      }
      const call = (path: string, init?: RequestInit) => readResponse(app.request(path, init))
      return { ...fixtures, service, app, jobs, deliver, drain, call }
    },
  }
}
