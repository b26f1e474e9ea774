import { expect, test, vi } from 'vitest'
import { createClient } from '../packages/api/client/index.ts'
import { openCollectionIndex } from '../packages/local/open-collection-index.ts'
import { createKey } from '../packages/service/api-keys.ts'
import { connectMcpOverHttp, PROTOCOL_MODES } from './testing/mcp-client.ts'
import { createInvoice, createJsonRequest, QUESTION, useService, withKey } from './testing/service.ts'
import { useDirectoryStore } from './testing/store-contents.ts'

const { serve, getEngine } = useService()

async function serveInvoice(setup: Parameters<typeof serve>[0] = {}) {
  const { directory, store } = await useDirectoryStore()
  const adapters = { store, collectionIndex: await openCollectionIndex(directory), ...setup.adapters }
  const server = await serve({ ...setup, adapters })
  const key = await createKey('acme', store)
  const client = createClient({ url: server.url, key })
  const { id } = await client.upload(await createInvoice(), { name: 'invoice.pdf' })
  return { ...server, client, key, id }
}

test.each(PROTOCOL_MODES)("serves a tenant's documents, and no other's, in protocol mode %o", async (mode) => {
  const { url, store, client, key, id, logs } = await serveInvoice()
  const { call } = await connectMcpOverHttp(url, key, mode)
  expect(await call('list')).toEqual({
    documents: [{ id, file: 'invoice.pdf', status: 'ready', pageCount: 1 }],
    next: null,
  })
  for (const document of [id, 'invoice.pdf', undefined]) {
    expect(await call('ask', { question: QUESTION, document })).toMatchObject({ answer: 'INV-2041', document: id })
  }
  await client.addToCollection('bills', id)
  for (const scope of [{ collection: 'bills' }, { document: id }]) {
    expect((await call('search', { query: 'total', ...scope })).results).toMatchObject([{ document: id, page: 1 }])
  }
  expect((await call('read', { document: id })).pages[0].markdown).toContain('Invoice number: INV-2041')
  const schema = { type: 'object', properties: { invoiceNumber: { type: 'string' } } }
  expect((await call('extract', { document: id, schema })).data).toEqual({ invoiceNumber: 'INV-2041' })
  expect((await call('search', { query: 'total', collection: '../bills' })).error.code).toBe('invalid_request')

  const other = await connectMcpOverHttp(url, await createKey('other', store), mode)
  expect((await other.call('list')).documents).toEqual([])
  expect((await other.call('search', { query: 'invoice' })).results).toEqual([])
  for (const document of [id, 'invoice.pdf'])
    expect((await other.call('read', { document })).error.code).toBe('not_found')
  expect(logs).toContainEqual(
    expect.objectContaining({ event: 'tool call', tool: 'read', tenant: 'other', code: 'not_found' }),
  )
  expect(JSON.stringify(logs)).not.toMatch(/INV-|invoice/)
})

test('needs no session, and rejects a missing key, another origin, a batch and a GET', async () => {
  const { url, store } = await serve()
  const key = await createKey('acme', store)
  const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'list' } }
  function postMessage(body: unknown, extraHeaders: Record<string, string> = {}) {
    const { headers, ...init } = withKey(key, createJsonRequest(body))
    const accept = 'application/json, text/event-stream'
    return fetch(`${url}/mcp`, { ...init, headers: { ...headers, accept, ...extraHeaders } })
  }
  const response = await postMessage(message)
  expect(response.headers.has('mcp-session-id')).toBe(false)
  expect(await response.text()).toContain('"structuredContent":{"documents":[],"next":null}')
  expect((await postMessage(message, { authorization: '' })).status).toBe(401)
  expect((await postMessage(message, { origin: 'https://example.com' })).status).toBe(403)
  expect((await postMessage([message])).status).toBe(400)
  expect((await fetch(`${url}/mcp`, withKey(key))).status).toBe(405)
})

test('a streamed call reports indexing progress, and counts against the capacity until it ends', async () => {
  const { opener } = getEngine()
  const gate = Promise.withResolvers<void>()
  const open: typeof opener.open = async (...args) => {
    const file = await opener.open(...args)
    return { ...file, readPage: (page) => gate.promise.then(() => file.readPage(page)) }
  }
  const { url, store } = await serve({ settings: { callsAtOnce: 1 }, adapters: { opener: { ...opener, open } } })
  const key = await createKey('acme', store)
  const { call } = await connectMcpOverHttp(url, key, 'legacy')
  const body = new FormData()
  body.set('file', new Blob([(await createInvoice()) as Uint8Array<ArrayBuffer>]))
  const { id } = await (await fetch(`${url}/v1/documents`, withKey(key, { method: 'POST', body }))).json()
  const getStatus = async () => (await fetch(`${url}/v1/documents/${id}/pages/1/text`, withKey(key))).status

  const progress = Promise.withResolvers<unknown>()
  const pending = call('read', { document: id }, { onprogress: progress.resolve })
  expect(await progress.promise).toMatchObject({ message: 'Indexing: 0/1 pages' })
  expect(await getStatus()).toBe(503)
  gate.resolve()
  expect((await pending).pages[0].markdown).toContain('INV-2041')
  await vi.waitUntil(async () => (await getStatus()) === 200, { timeout: 60_000 })
})
