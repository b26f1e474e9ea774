import { stat } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { isEqual, memoize } from 'es-toolkit'
import { z } from 'zod'
import { encodeJson, sha256Hex } from '../core/bytes.ts'
import { getFileCachePrefix } from '../core/collections/keys.ts'
import type { Engine } from '../core/engine.ts'
import { getSearchFingerprint } from '../core/indexing/fingerprints.ts'
import type { Store } from '../core/ports/store.ts'
import { documentIdSchema } from '../core/storage/keys.ts'
import { errorBodySchema } from '../service/document-info.ts'
import { readJson } from '../service/objects.ts'

const outcomeSchema = z.union([z.object({ id: documentIdSchema }), z.object({ error: errorBodySchema })])
const directorySchema = z.record(z.string(), z.object({ stamp: z.string(), outcome: outcomeSchema }))

/** What reading a file gave: its document's id, or the reason why it has none. */
export type FileOutcome = z.infer<typeof outcomeSchema>
export type FileCacheEntry = { outcome?: FileOutcome; setOutcome(outcome: FileOutcome): void }
export type FileCache = { getEntry(path: string): Promise<FileCacheEntry>; save(): Promise<void> }

type FileCacheOptions = {
  store: Store
  prefix: string
  /** Identifies what an outcome depends on, besides the file. */
  getFingerprint(): Promise<string>
}

// FAT records times to two seconds, so a file that changes again within them keeps its time.
const COARSE_TIME_RESOLUTION_MS = 2000

/** Another release or other settings may be able to read a file that failed, so its outcome depends on `engine`. */
export function createEngineFileCache(engine: Engine): FileCache {
  const { store, tenant } = engine
  return createFileCache({
    store,
    prefix: getFileCachePrefix(tenant),
    getFingerprint: () => getSearchFingerprint(engine),
  })
}

/** Caches each file's outcome while its size, inode and times are unchanged. One object holds a directory's files. */
export function createFileCache({ store, prefix, getFingerprint }: FileCacheOptions): FileCache {
  const changed = new Map<string, z.infer<typeof directorySchema>>()
  const loadDirectory = memoize(async (directory: string) => {
    const key = prefix + (await sha256Hex(directory))
    const stored = await readJson(store, key, directorySchema).catch(() => undefined)
    return { key, entries: stored?.value ?? {} }
  })

  return {
    async getEntry(path) {
      const stamp = await computeStamp(path, await getFingerprint())
      if (!stamp) return { setOutcome: () => undefined }
      const { key, entries } = await loadDirectory(dirname(resolve(path)))
      const name = await sha256Hex(resolve(path))
      return {
        outcome: entries[name]?.stamp === stamp ? entries[name].outcome : undefined,
        setOutcome(outcome) {
          if (isEqual(entries[name], { stamp, outcome })) return
          entries[name] = { stamp, outcome }
          changed.set(key, entries)
        },
      }
    },
    async save() {
      // The store may be read-only, and without the cache the files are only read again.
      for (const [key, entries] of changed) await store.put(key, encodeJson(entries)).catch(() => undefined)
    },
  }
}

/** Undefined if the file's metadata can't show a change. It is read before the file, so a concurrent write changes it. */
async function computeStamp(path: string, fingerprint: string): Promise<string | undefined> {
  const stats = await stat(path, { bigint: true }).catch(() => undefined)
  if (!stats?.isFile()) return undefined
  const isCoarse = stats.mtimeNs % 1_000_000_000n === 0n
  if (isCoarse && Math.abs(Date.now() - Number(stats.mtimeMs)) < COARSE_TIME_RESOLUTION_MS) return undefined
  return [stats.size, stats.ino, stats.mtimeNs, stats.ctimeNs, fingerprint].join(' ')
}
