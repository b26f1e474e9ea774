import { join } from 'node:path'
import { intersection, range } from 'es-toolkit'
import { expect, test } from 'vitest'
import type { IndexRow } from '../core/ports/collection-index.ts'
import { TEXT_VECTOR_WIDTH } from '../core/ports/encoders.ts'
import { listStoreKeys } from '../core/testing/store-contract.ts'
import { createTemporaryDirectory } from '../core/testing/temporary-directory.ts'
import { createDirectoryStore } from '../local/directory-store.ts'
import { createSeededRandom } from '../training/datasets/random.ts'
import { createLanceIndex } from './lance-index.ts'
import { connect } from './lancedb.ts'

const tenant = 'acme'
const toId = (number: number) => String(number).padStart(64, '0')

function createVector(number: number) {
  const random = createSeededRandom(number)
  return Int8Array.from({ length: TEXT_VECTOR_WIDTH }, () => random.integer(-35, 35))
}

const createRows = (number: number): IndexRow[] => [
  { document: toId(number), passageTerms: `term${number}`, vector: createVector(number) },
  { document: toId(number), documentTerms: `term${number}`, fingerprint: 'first' },
]

test('a table with a vector index finds old and new rows, within a filter too, and is purged', async () => {
  const directory = await createTemporaryDirectory()
  const uri = join(directory, 'tables')
  const index = createLanceIndex({ uri })
  async function findNearest(number: number, ids?: string[]) {
    const queries = [{ field: 'vector' as const, vector: Float32Array.from(createVector(number)), rowLimit: 4 }]
    return (await index.search({ tenant, ids, queries }))[0]!
  }
  await index.createTable({ tenant })
  await index.addRows({ tenant, rows: range(5100).flatMap(createRows) })
  await index.optimize({ tenant })
  const indexes = await (await (await connect(uri)).openTable(tenant)).listIndices()
  expect(indexes.map(({ name }) => name)).toContain('vector_10200')
  await index.addRows({ tenant, rows: createRows(9000) })
  for (const number of [7, 9000]) expect((await findNearest(number))[0]).toBe(toId(number))
  expect(await findNearest(7, [toId(8)])).toEqual([toId(8)])
  expect((await findNearest(7, range(3000).map(toId)))[0]).toBe(toId(7))

  const listFiles = async () =>
    (await listStoreKeys(createDirectoryStore(uri))).filter((key) => /\/(data|_indices)\//.test(key))
  const earlierFiles = await listFiles()
  await index.removeDocuments({ tenant, ids: [toId(7)] })
  await index.optimize({ tenant, purge: true })
  expect(intersection(await listFiles(), earlierFiles)).toEqual([])
  expect(await findNearest(7)).not.toContain(toId(7))
  expect((await findNearest(9000))[0]).toBe(toId(9000))
})
