import { sha256Hex } from '../bytes.ts'
import type { Engine } from '../engine.ts'
import type { OpenFile } from '../ports/opener.ts'
import { createStoredSource } from '../storage/documents.ts'
import { type DocumentKey, deriveDocumentKey } from '../storage/encryption.ts'
import { loadCached } from '../storage/features.ts'
import { getDocumentPrefix } from '../storage/keys.ts'

/** A document's source, opened lazily. It can be reopened after `close`. */
export type DocumentFile = AsyncDisposable & {
  id: string
  signal?: AbortSignal
  pageCount(): Promise<number>
  /** Undefined unless the file is a locked PDF. */
  getKey(): Promise<DocumentKey | undefined>
  open(): Promise<OpenFile>
  close(): Promise<void>
}

export type FileAccess = {
  password?: string
  /** The key of `password`, if that has been verified, which avoids opening the file. */
  key?: DocumentKey
  /** The source, if the caller has it, which avoids a read from the store. */
  bytes?: Uint8Array
  /** If the caller knows it, which avoids opening the file. */
  pageCount?: number
  /** Aborts indexing. Parts that are already stored are reused by the next call. */
  signal?: AbortSignal
}

const CACHED_KEY_BYTES = 1000

export function createDocumentFile(
  id: string,
  engine: Engine,
  { password, key, bytes, pageCount, signal }: FileAccess = {},
): DocumentFile {
  const source = bytes ? { tenant: engine.tenant, id, bytes: async () => bytes } : createStoredSource(id, engine)
  let opened: Promise<OpenFile> | undefined

  function open(): Promise<OpenFile> {
    opened ??= engine.opener.open(source, password).catch((error: unknown) => {
      opened = undefined
      throw error
    })
    return opened
  }

  async function getKey(): Promise<DocumentKey | undefined> {
    if (!key && password && (await open()).locked) key = await loadDocumentKey(id, password, engine)
    return key
  }

  async function close(): Promise<void> {
    const closing = opened
    opened = undefined
    await (await closing?.catch(() => undefined))?.close()
  }

  return {
    id,
    signal,
    getKey,
    open,
    close,
    [Symbol.asyncDispose]: close,
    pageCount: async () => pageCount ?? (await open()).pageCount,
  }
}

/** Cached with the document's features, since a derivation takes longer than most questions. */
async function loadDocumentKey(id: string, password: string, engine: Engine): Promise<DocumentKey> {
  const cacheKey = `${getDocumentPrefix(engine.tenant, id)}#key-${await sha256Hex(id + password)}`
  return loadCached(cacheKey, engine, async () => ({
    value: await deriveDocumentKey(id, password),
    size: CACHED_KEY_BYTES,
  }))
}
