import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { intersection, range } from 'es-toolkit'
import { describe, expect, test, vi } from 'vitest'
import { createClient } from '../packages/api/client/index.ts'
import { MAX_LISTED_IDS } from '../packages/api/collection-schemas.ts'
import { openRemoteCollection } from '../packages/cli/remote-collection.ts'
import { decodeJson, encodeUtf8, sha256Hex } from '../packages/core/bytes.ts'
import { INDEX_TABLES_PREFIX } from '../packages/core/collections/keys.ts'
import { withTenant } from '../packages/core/engine.ts'
import { indexBytes } from '../packages/core/indexing/index-document.ts'
import type { Progress } from '../packages/core/progress.ts'
import { deleteDocument } from '../packages/core/storage/documents.ts'
import { getSourceKey } from '../packages/core/storage/keys.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { listStoreKeys } from '../packages/core/testing/store-contract.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { openCache } from '../packages/local/cache.ts'
import { openCollection } from '../packages/local/open-collection.ts'
import { openCollectionIndex } from '../packages/local/open-collection-index.ts'
import { createKey } from '../packages/service/api-keys.ts'
import { addFile } from '../packages/service/documents.ts'
import { DOCUMENTS_PER_BATCH, updateTenantIndex } from '../packages/service/tenant-index.ts'
import { runPinpage } from './testing/command.ts'
import { createJsonRequest, PASSWORD, readLockedInvoice, useService, withKey } from './testing/service.ts'
import { findKeysContaining, useDirectoryStore } from './testing/store-contents.ts'

const { createManualService, serve } = useService()

const createInvoice = (number: number, customer = 'Harbour Bakery') =>
  `Invoice number: INV-${number}\n\nCustomer: ${customer}\n\nTotal due: $${number - 2000}.50\n`
const createContract = (party: string, home: string, law: string) =>
  `This Supply Agreement is made with ${party}, a corporation organised under the laws of ${home}.\n\nThis Agreement is governed by the laws of the State of ${law}.\n`

const FILES = {
  'first.txt': createContract('Acme Holdings', 'Texas', 'Delaware'),
  'second.txt': createContract('Borealis Mining', 'Delaware', 'Oregon'),
  'third.txt': createContract('Cobalt Foods', 'Ohio', 'Delaware'),
  'invoice.txt': createInvoice(2041, 'Zanzibarite Traders'),
}
const TOTAL_QUESTION = 'What is the total due on invoice INV-2041?'

async function createDirectory(files: Record<string, string | Uint8Array>) {
  const directory = await createTemporaryDirectory()
  for (const [name, contents] of Object.entries(files)) await writeFile(join(directory, name), contents)
  return directory
}

async function createAdapters() {
  const { directory, store } = await useDirectoryStore()
  return { directory, adapters: { store, collectionIndex: await openCollectionIndex(directory) } }
}

describe('a collection of files', () => {
  test('answers from the named document, refuses a missing one, lists matches, and reads each file once', async () => {
    // More files than a question takes without the index.
    const invoices = range(2042, 2056).map((number) => [`${number}.txt`, createInvoice(number)])
    const path = await createDirectory({
      ...FILES,
      ...Object.fromEntries(invoices),
      'locked.pdf': await readLockedInvoice(),
    })
    const { directory, adapters } = await createAdapters()
    const progress: Progress[] = []
    const engine = { ...createManualService({ adapters }).engine, onProgress: (it: Progress) => void progress.push(it) }
    const collection = await openCollection(path, engine)
    expect(collection.skipped).toMatchObject([{ file: join(path, 'locked.pdf'), error: { code: 'password_required' } }])
    expect(progress.at(-1)).toEqual({ task: 'Indexing', done: 19, total: 19, unit: 'files' })

    const file = join(path, 'invoice.txt')
    const answer = await collection.ask(TOTAL_QUESTION)
    const document = await sha256Hex(FILES['invoice.txt'])
    expect(answer).toMatchObject({ answer: '$41.50', file, document, pages: [1], citations: [{ file, document }] })
    for (const missing of ['invoice INV-2099', 'the contract with Acme Industries']) {
      expect(await collection.ask(`What is the total of ${missing}?`)).toMatchObject({
        reason: 'not_found',
        document: '',
      })
    }
    const { matches } = await collection.ask('Which contracts are governed by Delaware law?')
    expect(matches!.map((match) => match.file).sort()).toEqual([join(path, 'first.txt'), join(path, 'third.txt')])
    expect((await collection.ask('Which invoices are over $50?')).reason).toBe('needs_reasoning')
    const ambiguous = await collection.ask('What is the total due on the Harbour Bakery invoice?')
    expect(ambiguous.matches).toHaveLength(4)
    expect(ambiguous.confidence).toBeLessThan(0.5)
    const history = [{ question: TOTAL_QUESTION, answer: '$41.50' }]
    expect(await collection.ask('Who is the customer?', { history })).toMatchObject({
      answer: 'Zanzibarite Traders',
      file,
    })
    expect(await collection.ask('And INV-2050?', { history })).toMatchObject({
      answer: '$50.50',
      resolvedQuestion: 'What is the total due on invoice INV-2050?',
    })
    await expect(collection.ask('Who signed the Zenith lease?', { mode: 'reason' })).rejects.toMatchObject({
      code: 'invalid_request',
    })

    await rm(join(directory, INDEX_TABLES_PREFIX), { recursive: true })
    const [result] = await collection.search('Zanzibarite', { limit: 1 })
    expect(result).toMatchObject({ file, page: 1, text: expect.stringContaining('Zanzibarite'), boxes: { length: 3 } })

    progress.length = 0
    expect((await openCollection(path, engine)).skipped).toEqual(collection.skipped)
    expect(progress).toEqual([])
    await writeFile(file, createInvoice(2041).replace('41.50', '77.25'))
    expect((await (await openCollection(path, engine)).ask(TOTAL_QUESTION)).answer).toBe('$77.25')
    expect(progress.at(-1)).toMatchObject({ total: 1 })

    const cache = await openCache(engine.tenant)
    await cache.remove(document)
    await cache.purgeIndex()
    expect(await findKeysContaining(adapters.store, new RegExp(`zanzibarit|${document}`, 'i'))).toEqual([])
    await expect(openCollection([path, join(path, 'absent')], engine)).rejects.toMatchObject({ code: 'not_found' })
  })

  test('on a server refuses too many files before it uploads any', async () => {
    const { client, store } = await serve()
    const file = join(await createDirectory(FILES), 'invoice.txt')
    const paths = Array<string>(MAX_LISTED_IDS + 1).fill(file)
    await expect(openRemoteCollection(paths, { client, cacheStore: createMemoryStore() })).rejects.toMatchObject({
      code: 'too_large',
    })
    expect(await listStoreKeys(store, 'local/')).toEqual([])
  })

  test("on a server excludes the tenant's other documents, and keeps its own paths", async () => {
    const { client } = await serve()
    await client.upload(encodeUtf8(createInvoice(2099)))
    const path = await createDirectory(FILES)
    const collection = await openRemoteCollection(path, { client, cacheStore: createMemoryStore() })
    expect(await collection.ask(TOTAL_QUESTION)).toMatchObject({ answer: '$41.50', file: join(path, 'invoice.txt') })
    expect((await collection.ask('What is the total due on invoice INV-2099?')).reason).toBe('not_found')
    const { items } = await collection.ask('Which contracts are governed by Delaware law?')
    expect(items!.sort()).toEqual([join(path, 'first.txt'), join(path, 'third.txt')])
  })

  test('on a server reads a file again only if it has changed or the server lacks it', async () => {
    const { client } = await serve()
    const path = await createDirectory(FILES)
    const options = { client, cacheStore: (await useDirectoryStore()).store }
    const { files } = await openRemoteCollection(path, options)
    const upload = vi.spyOn(client, 'upload')
    expect((await openRemoteCollection(path, options)).files).toEqual(files.map((file) => ({ ...file, cached: true })))
    expect(upload).not.toHaveBeenCalled()

    await client.deleteDocument(await sha256Hex(FILES['first.txt']))
    await writeFile(join(path, 'invoice.txt'), createInvoice(2042))
    await openRemoteCollection(path, options)
    expect(upload.mock.calls.map(([, uploadOptions]) => uploadOptions?.name)).toEqual(['first.txt', 'invoice.txt'])
  })

  test('is used by ask --across, search and eval', async () => {
    const line = { collection: true, files: Object.keys(FILES), question: TOTAL_QUESTION, answers: ['$41.50'] }
    const lines = ['invoice.txt', 'first.txt'].map((file) => JSON.stringify({ ...line, file }))
    const path = await createDirectory({ ...FILES, '.questions.jsonl': lines.join('\n') })
    const variables = { PINPAGE_STORE: await createTemporaryDirectory(), PINPAGE_MODE: 'fast' }
    const run = (...args: string[]) => runPinpage(args, variables, path)
    expect(await run('ask', '--across', TOTAL_QUESTION, '.')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^invoice\.txt: \$41\.50\n {2}Page 1: /),
      stderr: expect.stringContaining('Indexing 4/4 files'),
    })
    const { stdout, stderr } = await run('search', 'mining company', '.', '--json', '--limit', '1')
    expect([JSON.parse(stdout).file, stderr]).toEqual(['second.txt', ''])
    expect(JSON.parse((await run('eval', '.questions.jsonl')).stdout)).toMatchObject({ questions: 2, right: 50 })
  })
})

describe("a tenant's collections", () => {
  test("include earlier and new documents, and exclude deleted, locked and other tenants' ones", async () => {
    const { adapters } = await createAdapters()
    const { app, engine, store, drain, deliver, call, jobs } = createManualService({ adapters })
    const [acmeKey, betaKey] = [await createKey('acme', store), await createKey('beta', store)]
    const [acme, beta] = [acmeKey, betaKey].map((key) =>
      createClient({ url: 'http://localhost', key, retries: 0, fetch: async (url, init) => app.request(url, init) }),
    )
    const storeFile = async (text: string, tenant: string) =>
      (await indexBytes(encodeUtf8(text), withTenant(engine, tenant), { name: 'stored.txt' })).manifest.id
    const id = await storeFile(FILES['invoice.txt'], 'acme')
    await storeFile(FILES['first.txt'], 'beta')
    const locked = await indexBytes(await readLockedInvoice(), withTenant(engine, 'acme'), { password: PASSWORD })

    const answer = await acme!.askCollection('all', TOTAL_QUESTION)
    expect(answer).toMatchObject({ answer: '$41.50', document: id, file: 'stored.txt' })
    expect(answer.matches).toBeUndefined()
    expect((await beta!.askCollection('all', TOTAL_QUESTION)).reason).toBe('not_found')
    expect(await beta!.searchCollection('all', 'Zanzibarite', { documents: [id] })).toEqual([])
    expect(await findKeysContaining(store, /3210|3,210/)).toEqual([])
    expect(await acme!.search(locked.manifest.id, 'total', { password: PASSWORD })).toMatchObject([{ page: 1 }])

    // The document is searchable although no worker has updated the index.
    const newId = await storeFile(FILES['second.txt'], 'acme')
    expect(await acme!.searchCollection('all', 'Borealis', { limit: 1 })).toMatchObject([{ document: newId }])
    await drain()

    await expect(acme!.askCollection('leases', TOTAL_QUESTION)).rejects.toMatchObject({ code: 'not_found' })
    await acme!.addToCollection('leases', newId)
    expect((await acme!.askCollection('leases', TOTAL_QUESTION)).reason).toBe('not_found')
    await acme!.addToCollection('leases', id)
    expect((await acme!.askCollection('leases', TOTAL_QUESTION)).answer).toBe('$41.50')
    await acme!.removeFromCollection('leases', newId)
    await expect(beta!.addToCollection('leases', id)).rejects.toMatchObject({ code: 'not_found' })
    for (const [name, member] of [
      ['leases', locked.manifest.id],
      ['all', id],
      ['A/b', id],
    ]) {
      await expect(acme!.addToCollection(name!, member!)).rejects.toMatchObject({ code: 'invalid_request' })
    }
    const body = createJsonRequest({ question: TOTAL_QUESTION, pages: '1' })
    expect((await call('/v1/collections/all/ask', withKey(acmeKey, body))).status).toBe(400)
    expect((await call('/v1/collections/all/ask', body)).status).toBe(401)

    for (const key of await listStoreKeys(store, `${INDEX_TABLES_PREFIX}acme.lance/data/`))
      await store.put(key, Uint8Array.of(0))
    expect((await acme!.askCollection('all', TOTAL_QUESTION)).answer).toBe('$41.50')

    // The files are compressed, so their replacement is the evidence that the rows are erased.
    const listTableFiles = async () =>
      (await listStoreKeys(store, `${INDEX_TABLES_PREFIX}acme.lance/`)).filter((key) => /\/(data|_indices)\//.test(key))
    const filesWithDocument = await listTableFiles()
    await acme!.deleteDocument(id)
    expect((await acme!.askCollection('all', TOTAL_QUESTION)).reason).toBe('not_found')
    expect(await listTableFiles()).toEqual(expect.arrayContaining(filesWithDocument))
    await deliver({ kind: 'sweep' })
    expect(jobs).toContainEqual({ kind: 'sweep-index', tenant: 'acme' })
    await drain()
    expect(intersection(await listTableFiles(), filesWithDocument)).toEqual([])
    expect(await findKeysContaining(store, new RegExp(`zanzibarit|${id}`, 'i'))).toEqual([])
    expect((await listStoreKeys(store)).filter((key) => key.includes(id) || key.includes('leases'))).toEqual([])
  })

  test('have a large index finished by a worker after the request has stopped', async () => {
    const collectionIndex = await openCollectionIndex(await createTemporaryDirectory())
    const { service, engine, store, jobs, drain } = createManualService({ adapters: { collectionIndex } })
    const { manifest } = await indexBytes(encodeUtf8(FILES['invoice.txt']), engine)
    for (const number of range(DOCUMENTS_PER_BATCH))
      await store.put(getSourceKey(engine.tenant, String(number).padStart(64, '0')), Uint8Array.of(0))
    vi.spyOn(collectionIndex, 'addRows').mockRejectedValueOnce(new Error('Stopped.'))
    await expect(updateTenantIndex(service, { expiresAt: 0, runInBackground: vi.fn() })).rejects.toThrow('Stopped.')
    expect(jobs).toEqual([{ kind: 'build-index', tenant: engine.tenant }])
    await drain()
    expect(await collectionIndex.listDocuments({ tenant: engine.tenant })).toMatchObject([{ document: manifest.id }])
  })

  test('are purged after a worker has stopped right after removing rows', async () => {
    const collectionIndex = await openCollectionIndex(await createTemporaryDirectory())
    const { service, engine, deliver } = createManualService({ adapters: { collectionIndex } })
    const { manifest } = await indexBytes(encodeUtf8(FILES['invoice.txt']), engine)
    await updateTenantIndex(service, { expiresAt: 0, runInBackground: vi.fn() })
    await deleteDocument(manifest.id, engine)
    const { removeDocuments } = collectionIndex
    vi.spyOn(collectionIndex, 'removeDocuments').mockImplementationOnce(async (input) => {
      await removeDocuments(input)
      throw new Error('Stopped.')
    })
    await expect(deliver({ kind: 'update-index' })).rejects.toThrow('Stopped.')
    const optimize = vi.spyOn(collectionIndex, 'optimize')
    await deliver({ kind: 'sweep-index' })
    expect(optimize).toHaveBeenCalledWith({ tenant: engine.tenant, purge: true })
  })

  test('gain no upload whose client has disconnected while the file was being opened', async () => {
    const { service, engine, store } = createManualService()
    const controller = new AbortController()
    const open: typeof engine.opener.open = (...args) => engine.opener.open(...args).finally(() => controller.abort())
    const slowService = { ...service, engine: { ...engine, opener: { ...engine.opener, open } } }
    const deadline = { expiresAt: 0, signal: controller.signal, runInBackground: vi.fn() }
    await expect(addFile(encodeUtf8(FILES['invoice.txt']), {}, slowService, deadline)).rejects.toMatchObject({
      name: 'AbortError',
    })
    expect(await listStoreKeys(store)).toEqual([])
  })

  test('answer a collection-questions.txt in the inbox, again when a file arrives', async () => {
    const { store, deliver, drain } = createManualService()
    async function dropFile(name: string, text: string) {
      const key = `inbox/acme/finance/${name}`
      await store.put(key, encodeUtf8(text))
      await deliver({ kind: 'inbox', key })
      await drain()
      const result = await store.get('results/acme/finance/collection-questions.txt.json')
      return result && decodeJson(result.bytes)
    }
    await dropFile('first.txt', FILES['first.txt'])
    expect(await dropFile('collection-questions.txt', TOTAL_QUESTION)).toMatchObject({
      status: 'ready',
      documentCount: 1,
      answers: [{ question: TOTAL_QUESTION, reason: 'not_found' }],
    })
    expect(await dropFile('invoice.txt', FILES['invoice.txt'])).toMatchObject({
      documentCount: 2,
      answers: [{ answer: '$41.50', file: 'acme/finance/invoice.txt' }],
    })
  })
})
