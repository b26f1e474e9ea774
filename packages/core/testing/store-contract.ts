import { expect, test } from 'vitest'
import { encodeUtf8 } from '../bytes.ts'
import type { Store } from '../ports/store.ts'

export function listStoreKeys(store: Store, prefix = '', after?: string) {
  return Array.fromAsync(store.list(prefix, after), ({ key }) => key)
}

/** The contract tests of every store. `createStore` returns an empty one. */
export function testStoreContract(createStore: () => Store | Promise<Store>) {
  const readText = async (store: Store, ...args: Parameters<Store['get']>) =>
    new TextDecoder().decode((await store.get(...args))?.bytes)

  test('returns what was put, and undefined for a missing key', async () => {
    const store = await createStore()
    await store.put('a/b c+é/d.txt', encodeUtf8('first'))
    await store.put('a/b c+é/d.txt', encodeUtf8('second'))
    await store.put('empty', new Uint8Array())
    expect(await readText(store, 'a/b c+é/d.txt')).toBe('second')
    expect((await store.get('empty'))?.bytes).toHaveLength(0)
    expect(await store.get('a/b c+é')).toBeUndefined()
    expect(await store.get('missing', { offset: 0, length: 1 })).toBeUndefined()
  })

  test('reads ranges, and truncates one that extends past the end', async () => {
    const store = await createStore()
    await store.put('key', encodeUtf8('0123456789'))
    expect(await readText(store, 'key', { offset: 2, length: 3 })).toBe('234')
    expect(await readText(store, 'key', { offset: 8, length: 5 })).toBe('89')
    expect((await store.get('key', { offset: 20, length: 5 }))?.bytes).toHaveLength(0)
  })

  test('lets exactly one of several racing writers create a key, and one replace it', async () => {
    const store = await createStore()
    const raceWriters = async (round: string, condition: Parameters<Store['put']>[2]) => {
      const versions = await Promise.all(
        [1, 2, 3, 4].map((n) => store.put('key', encodeUtf8(`${round}${n}`), condition)),
      )
      expect(versions.filter(Boolean)).toHaveLength(1)
      expect(await readText(store, 'key')).toBe(`${round}${versions.findIndex(Boolean) + 1}`)
      return versions.find(Boolean)!
    }
    const created = await raceWriters('create', { ifAbsent: true })
    expect((await store.get('key'))?.version).toBe(created)
    await raceWriters('replace', { ifVersion: created })
  })

  test("doesn't recreate a deleted key on a versioned write", async () => {
    const store = await createStore()
    const version = await store.put('key', encodeUtf8('old'))
    await store.delete('key')
    await store.delete('key')
    expect(await store.put('key', encodeUtf8('new'), { ifVersion: version! })).toBeUndefined()
    expect(await store.get('key')).toBeUndefined()
  })

  test('lists by prefix in key order, from any point', async () => {
    const store = await createStore()
    const keys = ['a-b/x', 'a.json', 'a/x/1', 'a/y', 'a0', 'b/x']
    for (const key of keys.toReversed()) await store.put(key, encodeUtf8(key))
    expect(await listStoreKeys(store)).toEqual(keys)
    expect(await listStoreKeys(store, 'a/')).toEqual(['a/x/1', 'a/y'])
    expect(await listStoreKeys(store, 'a', 'a/x/1')).toEqual(['a/y', 'a0'])
    expect(await listStoreKeys(store, 'c/')).toEqual([])
    for await (const entry of store.list('b/'))
      expect(entry).toEqual({ key: 'b/x', size: 3, modified: expect.any(Date) })
  })
}
