import * as fc from 'fast-check'
import { LRUCache } from 'lru-cache'
import { describe, expect, test, vi } from 'vitest'
import { concatBytes } from '../bytes.ts'
import { PinpageError } from '../errors.ts'
import type { Page } from '../page.ts'
import { createMemoryStore } from '../testing/memory-store.ts'
import { testStoreContract } from '../testing/store-contract.ts'
import { loadCached } from './features.ts'
import { getDocumentPrefix } from './keys.ts'
import { runOnce } from './lease.ts'
import { type PackedPage, packPage, unpackPage } from './packed-page.ts'
import { decodeRecord, encodeRecord, splitRecords } from './record.ts'

describe('the memory store', () => testStoreContract(createMemoryStore))

describe('records', () => {
  const value = fc.record({ text: fc.string(), numbers: fc.float32Array({ noNaN: true }) }, { noNullPrototype: true })

  test('round-trip, also when concatenated', async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(value), async (values) => {
        const joined = concatBytes(await Promise.all(values.map(encodeRecord)))
        expect(await Promise.all(splitRecords(joined).map(decodeRecord))).toEqual(values)
      }),
    )
  })

  test('fail to decode if any byte is changed or missing', async () => {
    await fc.assert(
      fc.asyncProperty(value, fc.nat(), fc.integer({ min: 1, max: 255 }), async (content, position, change) => {
        const bytes = await encodeRecord(content)
        const index = position % bytes.length
        expect(await decodeRecord(bytes.subarray(0, index))).toBeUndefined()
        expect(await decodeRecord(bytes.with(index, bytes[index]! ^ change))).toBeUndefined()
      }),
    )
  })

  test('arbitrary bytes split losslessly into records that fail to decode', async () => {
    await fc.assert(
      fc.asyncProperty(fc.uint8Array({ maxLength: 200, max: 3 }), async (bytes) => {
        const pieces = splitRecords(bytes)
        expect(concatBytes(pieces)).toEqual(bytes)
        for (const piece of pieces) expect(await decodeRecord(piece)).toBeUndefined()
      }),
    )
  })
})

test('a page round-trips through its record', async () => {
  const box = { left: 0.25, top: 0.5, width: 0.125, height: 0.0625 }
  const page: Page = {
    width: 612,
    height: 792,
    origin: 'mixed',
    imageShare: 0.5,
    words: [
      { text: 'Total:', box, size: 12, bold: true },
      { text: '12 €', box, size: 10, confidence: 0.75 },
    ],
    lines: [{ from: 0, to: 2 }],
    cells: [
      { from: 0, to: 1 },
      { from: 1, to: 2 },
    ],
    blocks: [{ from: 0, to: 2, kind: 'table' }],
    fields: [{ value: { from: 1, to: 2 }, left: { from: 0, to: 1 }, above: [], below: [] }],
  }
  expect(unpackPage((await decodeRecord<PackedPage>(await encodeRecord(packPage(page))))!)).toEqual(page)
})

test.each([
  ['../other', 'a'.repeat(64)],
  ['Acme', 'a'.repeat(64)],
  ['_keys', 'a'.repeat(64)],
  ['acme', '../../other'],
])('getDocumentPrefix rejects the tenant %s and the id %s', (tenant, id) => {
  expect(() => getDocumentPrefix(tenant, id)).toThrow()
})

test.each([
  ['repeats a load that another caller aborted', new DOMException('Aborted', 'AbortError'), 'fulfilled'],
  ['shares the error of a load that failed', new PinpageError('store_unavailable', 'Unavailable.'), 'rejected'],
])('loadCached %s', async (_, error, status) => {
  const engine = { memory: new LRUCache<string, object>({ maxSize: 10 }) }
  const load = vi.fn(async () => ({ value: {}, size: 1 })).mockRejectedValueOnce(error)
  const results = await Promise.allSettled([loadCached('key', engine, load), loadCached('key', engine, load)])
  expect(results).toMatchObject([{ status: 'rejected', reason: error }, { status }])
})

describe('runOnce', () => {
  test('runs finished work once, and failed work again', async () => {
    const store = createMemoryStore()
    await expect(runOnce(store, 'key', () => Promise.reject(new Error('broke')))).rejects.toThrow('broke')
    expect(await runOnce(store, 'key', async () => {})).toBe(true)
    expect(await runOnce(store, 'key', async () => {})).toBe(false)
  })

  test('takes over a corrupt lease', async () => {
    const store = createMemoryStore()
    await store.put('lease', Uint8Array.of(0x7b))
    expect(await runOnce(store, 'lease', async () => {})).toBe(true)
    expect(await runOnce(store, 'lease', async () => {})).toBe(false)
  })

  test('rejects a second worker while the first runs', async () => {
    const store = createMemoryStore()
    await runOnce(store, 'key', async () => {
      await expect(runOnce(store, 'key', async () => {})).rejects.toMatchObject({ code: 'busy', retryable: true })
    })
  })

  test("doesn't recreate a lease that was deleted during the task", async () => {
    const store = createMemoryStore()
    await runOnce(store, 'key', () => store.delete('key'))
    expect(await store.get('key')).toBeUndefined()
  })
})
