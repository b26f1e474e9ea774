import { range } from 'es-toolkit'
import { expect, test } from 'vitest'
import { encodeUtf8 } from '../../core/bytes.ts'
import { createMemoryStore } from '../../core/testing/memory-store.ts'
import { createInboxScanner } from './inbox-scanner.ts'

/** The keys that a newly started server queues in three scans. */
async function scanAfterRestart(store) {
  const keys: string[] = []
  const queue = { send: async (jobs) => void keys.push(...jobs.map(({ key }) => key)) }
  const scan = createInboxScanner({ engine: { store }, queue } as never)
  for (const _ of range(3)) await scan()
  return keys
}

test('after a restart, queues only the files that are new or have changed', async () => {
  const store = createMemoryStore()
  for (const index of range(2600)) await store.put(`inbox/acme/${index}.txt`, encodeUtf8('a'))
  expect(await scanAfterRestart(store)).toHaveLength(2600)
  expect(await scanAfterRestart(store)).toEqual([])
  for (const name of ['7.txt', 'new.txt']) await store.put(`inbox/acme/${name}`, encodeUtf8('ab'))
  expect(await scanAfterRestart(store)).toEqual(['inbox/acme/7.txt', 'inbox/acme/new.txt'])
})
