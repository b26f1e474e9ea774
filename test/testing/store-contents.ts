import { onTestFinished, vi } from 'vitest'
import type { Store } from '../../packages/core/ports/store.ts'
import { listStoreKeys } from '../../packages/core/testing/store-contract.ts'
import { createTemporaryDirectory } from '../../packages/core/testing/temporary-directory.ts'
import { openStore } from '../../packages/local/open-store.ts'

export async function findKeysContaining(store: Store, pattern: RegExp) {
  const keys: string[] = []
  for (const key of await listStoreKeys(store)) {
    if (pattern.test(new TextDecoder().decode((await store.get(key))?.bytes))) keys.push(key)
  }
  return keys
}

/** A directory store that is `PINPAGE_STORE` for the current test. */
export async function useDirectoryStore() {
  const directory = await createTemporaryDirectory()
  vi.stubEnv('PINPAGE_STORE', directory)
  onTestFinished(() => void vi.unstubAllEnvs())
  return { directory, store: await openStore(directory) }
}
