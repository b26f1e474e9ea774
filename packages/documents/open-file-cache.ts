import { once } from 'es-toolkit'
import { LRUCache } from 'lru-cache'
import { LIMITS } from '../core/limits.ts'
import type { OpenFile } from '../core/ports/opener.ts'

export type OpenFileCache = {
  /** A new reference to the cached file, which the caller closes. */
  get(key: string): OpenFile | undefined
  /** Takes ownership of `file`, whose source has `size` bytes, and returns a reference to it. */
  add(key: string, file: OpenFile, size: number): OpenFile
  clear(): void
}

type Entry = { file: OpenFile; referenceCount: number }

const MAX_FILES = 4
const IDLE_TIMEOUT_MS = 30_000

/** Keeps files open between jobs. A file is closed once it is evicted and all its references are closed. */
export function createOpenFileCache(): OpenFileCache {
  const entries = new LRUCache<string, Entry>({
    max: MAX_FILES,
    maxSize: LIMITS.fileBytes,
    ttl: IDLE_TIMEOUT_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    dispose: (entry) => void releaseReference(entry),
  })
  return {
    get(key) {
      const entry = entries.get(key)
      return entry && createReference(entry)
    },
    add(key, file, size) {
      // The cache holds the first reference.
      const entry = { file, referenceCount: 1 }
      const reference = createReference(entry)
      entries.set(key, entry, { size })
      return reference
    },
    clear: () => entries.clear(),
  }
}

function createReference(entry: Entry): OpenFile {
  entry.referenceCount += 1
  return { ...entry.file, close: once(() => releaseReference(entry)) }
}

async function releaseReference(entry: Entry): Promise<void> {
  if (--entry.referenceCount === 0) await entry.file.close()
}
