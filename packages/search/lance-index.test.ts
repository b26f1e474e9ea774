import { join } from 'node:path'
import { intersection, range } from 'es-toolkit'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { type Minio, startMinio } from '../../test/testing/minio.ts'
import { isProgramMissing } from '../../test/testing/programs.ts'
import { findKeysContaining } from '../../test/testing/store-contents.ts'
import { getS3IndexLocation } from '../aws/s3-index-location.ts'
import { createS3Store } from '../aws/s3-store.ts'
import { encodeUtf8 } from '../core/bytes.ts'
import { INDEX_TABLES_PREFIX } from '../core/collections/keys.ts'
import type { CollectionIndex, IndexRow } from '../core/ports/collection-index.ts'
import { TEXT_VECTOR_WIDTH } from '../core/ports/encoders.ts'
import type { Store } from '../core/ports/store.ts'
import { listStoreKeys } from '../core/testing/store-contract.ts'
import { createTemporaryDirectory } from '../core/testing/temporary-directory.ts'
import { createDirectoryStore } from '../local/directory-store.ts'
import { createRemoteCollectionIndex, serveCollectionIndex } from '../remote/collection-index-protocol.ts'
import { createLazyIndex } from './lazy-index.ts'

const tenant = 'acme'
const toId = (number: number) => number.toString(16).padStart(2, '0').padEnd(64, '0')
const createVector = (number: number) => range(TEXT_VECTOR_WIDTH).map((index) => (index === number ? 100 : 1))

function createRows(number: number, term = `term${number}`): IndexRow[] {
  const document = toId(number)
  return [
    { document, passageTerms: `common ${term} 12.5`, vector: Int8Array.from(createVector(number)) },
    { document, documentTerms: `common ${term}`, fingerprint: 'first' },
  ]
}

const searchTerm = async (index: CollectionIndex, term: string, options: { tenant?: string; ids?: string[] } = {}) =>
  (await index.search({ tenant, ...options, queries: [{ field: 'passageTerms', terms: [term], rowLimit: 100 }] }))[0]

/** `openIndex` returns another client of the same location, as another process has. */
function testIndexContract(createLocation: () => Promise<{ store: Store; openIndex(): CollectionIndex }>) {
  async function createFilledIndex() {
    const { store, openIndex } = await createLocation()
    const index = openIndex()
    await index.createTable({ tenant })
    await index.addRows({
      tenant,
      rows: range(30).flatMap((number) => createRows(number, number === 7 ? 'zanzibarite' : undefined)),
    })
    return { store, openIndex, index }
  }

  test("finds documents by terms and by vector, within the given ids and the tenant's table", async () => {
    const { index } = await createFilledIndex()
    const vector = Float32Array.from(createVector(9))
    expect(
      await index.search({
        tenant,
        queries: [
          { field: 'documentTerms', terms: ['common', 'term3'], requiresAllTerms: true, rowLimit: 10 },
          { field: 'vector', vector, rowLimit: 1 },
          { field: 'passageTerms', terms: [], rowLimit: 1 },
        ],
      }),
    ).toEqual([[toId(3)], [toId(9)], []])
    expect(await searchTerm(index, '12.5', { ids: [toId(4)] })).toEqual([toId(4)])
    expect(await index.listDocuments({ tenant, idPrefix: '1' })).toHaveLength(14)
    await expect(searchTerm(index, 'common', { tenant: 'beta' })).rejects.toMatchObject({ code: 'not_found' })
    await expect(searchTerm(index, 'common', { ids: ["') OR ('1"] })).rejects.toMatchObject({ code: 'invalid_request' })
  })

  test('loses no row when clients create, append and purge at once', async () => {
    const { openIndex } = await createLocation()
    const clients = range(8).map(() => openIndex())
    await Promise.all(clients.slice(0, 2).map((client) => client.createTable({ tenant })))
    await Promise.all([
      ...clients.map((client, number) => client.addRows({ tenant, rows: createRows(number) })),
      openIndex().optimize({ tenant, purge: true }),
    ])
    expect((await searchTerm(clients[0]!, 'common'))!.sort()).toEqual(range(8).map(toId))
  })

  test("erases a removed document's terms from every file", async () => {
    const { store, index } = await createFilledIndex()
    await index.optimize({ tenant, purge: true })
    expect(await findKeysContaining(store, /zanzibarite/)).not.toEqual([])
    const earlierFiles = (await listStoreKeys(store)).filter((key) => /\/(data|_indices)\//.test(key))
    expect(await index.removeDocuments({ tenant, ids: [toId(7)] })).toBe(2)
    expect(await searchTerm(index, 'zanzibarite')).toEqual([])
    await index.optimize({ tenant, purge: true })
    expect(await findKeysContaining(store, /zanzibarite/)).toEqual([])
    // A compressed file would hide the term, so no earlier one may remain.
    expect(intersection(await listStoreKeys(store), earlierFiles)).toEqual([])
    expect(await searchTerm(index, 'common')).toHaveLength(29)
  })

  test('reads the new rows after another client has replaced the table', async () => {
    const { openIndex, index } = await createFilledIndex()
    await index.optimize({ tenant, purge: true })
    expect(await searchTerm(index, 'zanzibarite')).toEqual([toId(7)])
    // The same operations give the new table the same version numbers and fragment ids.
    const other = openIndex()
    await other.createTable({ tenant, replace: true })
    await other.addRows({ tenant, rows: range(40, 80).flatMap((number) => createRows(number)) })
    await other.optimize({ tenant, purge: true })
    expect([await searchTerm(index, 'zanzibarite'), await searchTerm(index, 'term79')]).toEqual([[], [toId(79)]])
  })

  test('reports damaged files as not_found, and replaces the table', async () => {
    const { store, openIndex } = await createFilledIndex()
    for (const pattern of [/\/data\//, /\/_versions\//]) {
      for (const key of await listStoreKeys(store)) if (pattern.test(key)) await store.put(key, encodeUtf8('damaged'))
      await expect(searchTerm(openIndex(), 'common')).rejects.toMatchObject({ code: 'not_found' })
    }
    await openIndex().createTable({ tenant, replace: true })
    expect(await searchTerm(openIndex(), 'common')).toEqual([])
  })
}

describe('the index in a directory', () => {
  testIndexContract(async () => {
    const directory = await createTemporaryDirectory()
    return {
      store: createDirectoryStore(directory),
      openIndex: () => createLazyIndex({ uri: join(directory, INDEX_TABLES_PREFIX) }),
    }
  })
})

describe.skipIf(isProgramMissing('minio'))('the index on MinIO, through the remote protocol', () => {
  let minio: Minio
  beforeAll(async () => {
    minio = await startMinio()
  })
  afterAll(() => minio?.stop())
  const openRemoteIndex = (location: string, config: object) =>
    createRemoteCollectionIndex(serveCollectionIndex(createLazyIndex(getS3IndexLocation(location, config))))

  testIndexContract(async () => {
    const [location, config] = [`s3://${await minio.createBucket()}/prefix`, { endpoint: minio.url }]
    return { store: createS3Store(location, config), openIndex: () => openRemoteIndex(location, config) }
  })

  test('reports wrong credentials as store_unavailable, and not as damage', async () => {
    const credentials = { accessKeyId: 'wrong', secretAccessKey: 'wrong' }
    const index = openRemoteIndex(`s3://${await minio.createBucket()}`, { endpoint: minio.url, credentials })
    await expect(searchTerm(index, 'common')).rejects.toMatchObject({ code: 'store_unavailable' })
  })
})
