import { createHash } from 'node:crypto'
import { constants, link, lstat, mkdir, open, readdir, readFile, rm, rmdir, stat, writeFile } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import pRetry from 'p-retry'
import { sha256Hex } from '../core/bytes.ts'
import { getErrorMessage, PinpageError } from '../core/errors.ts'
import type { ByteRange, PutCondition, Store, StoredObject, StoreEntry } from '../core/ports/store.ts'
import { renameWithRetries } from '../models/files/rename.ts'
import { PREFIXES } from '../service/prefixes.ts'
import { decodeFileName, encodePath } from './file-names.ts'
import { createTemporaryName, removeAbandonedFiles } from './temporary-files.ts'

const SCRATCH = '.scratch'
const MAX_UNCHECKED_RANGE_BYTES = 65_536
const CLEANUP_INTERVAL_MS = 1000
const NO_SUCH_FILE = ['ENOENT', 'ENOTDIR', 'EISDIR', 'ELOOP']
// Users write to the inbox, and one inaccessible path there must not fail the listing of the rest.
const SKIPPED_IN_INBOX = [...NO_SUCH_FILE, 'EACCES', 'EPERM', 'ENAMETOOLONG']

/** A store in a directory that only its owner can read. Several processes can share it. */
export function createDirectoryStore(directory: string): Store {
  const root = resolve(directory)
  const scratch = join(root, SCRATCH)
  let nextCleanupAt = 0

  async function cleanScratch(): Promise<void> {
    if (performance.now() < nextCleanupAt) return
    nextCleanupAt = performance.now() + CLEANUP_INTERVAL_MS
    await removeAbandonedFiles(scratch)
  }

  function getPath(key: string): string {
    if (key.split(/[/\\]/).some((part) => ['', '.', '..', SCRATCH].includes(part))) {
      throw new PinpageError('invalid_request', `key must be a relative path inside the store, received "${key}".`)
    }
    return join(root, key)
  }

  async function get(key: string, range?: ByteRange): Promise<StoredObject | undefined> {
    const path = encodePath(getPath(key))
    const flag = constants.O_RDONLY | (isInInbox(key) ? constants.O_NOFOLLOW : 0)
    const bytes = await ignoreErrors(NO_SUCH_FILE, range ? readRange(path, range, flag) : readFile(path, { flag }))
    return (
      bytes && {
        bytes,
        // Computed lazily, since few callers need it and a source can be large.
        get version() {
          return computeVersion(bytes)
        },
      }
    )
  }

  async function put(key: string, bytes: Uint8Array, condition?: PutCondition): Promise<string | undefined> {
    const [path, temporaryPath] = [getPath(key), join(scratch, createTemporaryName())]
    await mkdir(scratch, { recursive: true, mode: 0o700 })
    await cleanScratch()
    try {
      await writeFile(temporaryPath, bytes, { mode: 0o600, flush: true })
      if (!condition) await moveFile(renameWithRetries, temporaryPath, path)
      else if ('ifAbsent' in condition) {
        if (!(await ignoreErrors(['EEXIST'], moveFile(link, temporaryPath, path)))) return undefined
      } else if (!(await replace(key, temporaryPath, condition.ifVersion))) return undefined
      return await sha256Hex(bytes)
    } finally {
      await rm(temporaryPath, { force: true })
    }
  }

  function replace(key: string, temporaryPath: string, version: string): Promise<boolean> {
    return withLock(
      key,
      async () => (await get(key))?.version === version && moveFile(renameWithRetries, temporaryPath, getPath(key)),
    )
  }

  async function withLock<Result>(key: string, change: () => Promise<Result>): Promise<Result> {
    const { lock } = await import('proper-lockfile')
    const release = await lock(join(scratch, computeVersion(key)), {
      realpath: false,
      retries: { retries: 200, minTimeout: 2, maxTimeout: 100 },
      onCompromised: () => undefined,
    })
    return change().finally(() => release().catch(() => undefined))
  }

  async function remove(key: string): Promise<void> {
    const path = getPath(key)
    if (!(await ignoreErrors(NO_SUCH_FILE, stat(encodePath(path))))?.isFile()) return
    await mkdir(scratch, { recursive: true, mode: 0o700 })
    await withLock(key, () => rm(encodePath(path), { force: true }))
    // An empty directory would still reveal a deleted document's hash.
    for (let parent = dirname(path); parent !== root; parent = dirname(parent)) {
      if (await rmdir(encodePath(parent)).catch(() => true)) break
    }
  }

  async function* walk(directoryKey: string, prefix: string, after: string): AsyncGenerator<StoreEntry> {
    const skippedCodes = isInInbox(directoryKey) ? SKIPPED_IN_INBOX : NO_SUCH_FILE
    const path = encodePath(join(root, directoryKey))
    const entries = await ignoreErrors(skippedCodes, readdir(path, { withFileTypes: true, encoding: 'buffer' }))
    const keys = (entries ?? []).map(
      (entry) => `${directoryKey}${decodeFileName(entry.name)}${entry.isDirectory() ? '/' : ''}`,
    )
    for (const key of keys.filter((key) => key.startsWith(prefix) && key !== `${SCRATCH}/`).sort()) {
      if (key.endsWith('/')) {
        if (key > after || after.startsWith(key)) yield* walk(key, prefix, after)
      } else if (key > after) {
        const stats = await ignoreErrors(skippedCodes, (isInInbox(key) ? lstat : stat)(encodePath(join(root, key))))
        // Reading a named pipe or a device may never end.
        if (stats?.isFile()) yield { key, size: stats.size, modified: stats.mtime }
      }
    }
  }

  function throwUnavailable(error: unknown): never {
    if (error instanceof PinpageError) throw error
    // The message is logged, and Node ends it with the path, which may contain the name of a user's file.
    const reason = getErrorMessage(error).replace(/ '.*/s, '')
    throw new PinpageError('store_unavailable', `The store in ${root} failed: ${reason}`, { cause: error })
  }

  return {
    get: (key, range) => get(key, range).catch(throwUnavailable),
    // A process that can't see this one may remove its temporary file as abandoned.
    put: (key, bytes, condition) => retryIfMissing(() => put(key, bytes, condition)).catch(throwUnavailable),
    delete: (key) => remove(key).catch(throwUnavailable),
    async *list(prefix, after = '') {
      getPath(`${prefix}x`)
      await cleanScratch()
      try {
        yield* walk(prefix.slice(0, prefix.lastIndexOf('/') + 1), prefix, after)
      } catch (error) {
        throwUnavailable(error)
      }
    },
  }
}

/** A symbolic link in the inbox is never followed: it could name any file that the server can read. */
function isInInbox(key: string): boolean {
  return key.startsWith(PREFIXES.inbox)
}

function computeVersion(content: Uint8Array | string): string {
  return createHash('sha256').update(content).digest('hex')
}

/** The result of `operation`, or undefined if it fails with one of `codes`. */
function ignoreErrors<Result>(codes: readonly string[], operation: Promise<Result>): Promise<Result | undefined> {
  return operation.catch((error: NodeJS.ErrnoException) =>
    codes.includes(error.code ?? '') ? undefined : Promise.reject(error),
  )
}

async function readRange(path: string | Buffer, { offset, length }: ByteRange, flag: number): Promise<Uint8Array> {
  await using file = await open(path, flag)
  // A buffer for a long range may far exceed the file.
  const size = length > MAX_UNCHECKED_RANGE_BYTES ? Math.min(length, (await file.stat()).size) : length
  const { buffer, bytesRead } = await file.read(new Uint8Array(size), 0, size, offset)
  return buffer.subarray(0, bytesRead)
}

async function moveFile(move: typeof renameWithRetries, temporaryPath: string, path: string): Promise<true> {
  // A concurrent delete removes the parent directory if it is still empty.
  await retryIfMissing(async () => {
    await mkdir(encodePath(dirname(path)), { recursive: true, mode: 0o700 })
    await move(temporaryPath, encodePath(path))
  })
  return true
}

function retryIfMissing<Result>(operation: () => Promise<Result>): Promise<Result> {
  return pRetry(operation, {
    retries: 4,
    minTimeout: 0,
    shouldRetry: ({ error }) => (error as NodeJS.ErrnoException).code === 'ENOENT',
  })
}
