import { maxBy, sumBy } from 'es-toolkit'
import pLimit from 'p-limit'
import { encodeJson, sha256Hex } from '../bytes.ts'
import { recordDeletion } from '../collections/record-change.ts'
import type { Engine } from '../engine.ts'
import { PinpageError } from '../errors.ts'
import type { DocumentSource } from '../ports/opener.ts'
import type { Store, StoreEntry } from '../ports/store.ts'
import {
  createDocumentNotFoundError,
  getAnswersPrefix,
  getDocumentPrefix,
  getDocumentsPrefix,
  getFeaturesPrefix,
  getManifestKey,
  getSourceKey,
} from './keys.ts'
import { DELETION_MARKER, readManifestState } from './manifest.ts'

export type TenantStore = Pick<Engine, 'store' | 'tenant'>

const DELETE_CONCURRENCY = 16

export async function hasSource(id: string, { store, tenant }: TenantStore): Promise<boolean> {
  return (await store.get(getSourceKey(tenant, id), { offset: 0, length: 1 })) !== undefined
}

export function createStoredSource(id: string, { store, tenant }: TenantStore): DocumentSource {
  async function bytes(): Promise<Uint8Array> {
    const stored = await store.get(getSourceKey(tenant, id))
    if (!stored) throw await createMissingSourceError(id, { store, tenant })
    if ((await sha256Hex(stored.bytes)) === id) return stored.bytes
    throw new PinpageError('hash_mismatch', "The stored file doesn't match its hash. Upload it again.")
  }
  return { tenant, id, bytes, readRange: async (range) => (await store.get(getSourceKey(tenant, id), range))?.bytes }
}

/** Writes `key` under a document's prefix, and deletes it again if the document was deleted concurrently. */
export async function putInDocument(
  id: string,
  key: string,
  bytes: Uint8Array,
  tenantStore: TenantStore,
): Promise<void> {
  await tenantStore.store.put(key, bytes)
  if (await hasSource(id, tenantStore)) return
  await tenantStore.store.delete(key)
  throw await createMissingSourceError(id, tenantStore)
}

/** A deletion replaces the manifest first, so a source that is missing beside a manifest has been lost. */
async function createMissingSourceError(id: string, tenantStore: TenantStore): Promise<PinpageError> {
  if (!(await readManifestState(id, tenantStore)).manifest) return createDocumentNotFoundError()
  return new PinpageError('hash_mismatch', 'The stored file is missing. Upload it again.')
}

/**
 * Deletes the source and everything derived from it. Returns whether any object existed.
 * `onMarked` runs once the deletion is certain to be finished, and before the source is deleted.
 */
export async function deleteDocument(
  id: string,
  engine: TenantStore & Partial<Pick<Engine, 'memory'>>,
  { onMarked }: { onMarked?: () => Promise<unknown> } = {},
): Promise<boolean> {
  const { store, tenant, memory } = engine
  const manifestKey = getManifestKey(tenant, id)
  const existed = await hasObjects(getDocumentPrefix(tenant, id), store)
  // The marker stops questions. On a full disk it can't be written, and the deletion must still work.
  if (existed) await store.put(manifestKey, encodeJson(DELETION_MARKER)).catch(() => store.delete(manifestKey))
  await onMarked?.()
  if (existed) await deleteMarkedDocument(id, engine)
  if (memory) evictDocument(id, { tenant, memory })
  return existed
}

export async function finishInterruptedDeletion(id: string, tenantStore: TenantStore): Promise<void> {
  if ((await readManifestState(id, tenantStore)).isDeleted) await deleteMarkedDocument(id, tenantStore)
}

async function deleteMarkedDocument(id: string, tenantStore: TenantStore): Promise<void> {
  const { store, tenant } = tenantStore
  const [sourceKey, manifestKey] = [getSourceKey(tenant, id), getManifestKey(tenant, id)]
  // Deleting the source stops writers. A source or a manifest that exists afterwards is from a new upload.
  await store.delete(sourceKey)
  // On a full disk it can't be written. The next sweep then finds the document's rows by comparing the ids.
  await recordDeletion(id, tenantStore).catch(() => undefined)
  await deleteByPrefix(getDocumentPrefix(tenant, id), store, (key) => key !== sourceKey && key !== manifestKey)
  const { isDeleted } = await readManifestState(id, tenantStore)
  if (isDeleted || !(await hasSource(id, tenantStore))) await store.delete(manifestKey)
}

async function hasObjects(prefix: string, store: Store): Promise<boolean> {
  for await (const _ of store.list(prefix)) return true
  return false
}

/** Deletes the features and answers that an earlier release stored unencrypted for a locked PDF. */
export async function deletePlaintext(id: string, { store, tenant }: TenantStore): Promise<void> {
  await Promise.all(
    [getFeaturesPrefix, getAnswersPrefix].map((getPrefix) => deleteByPrefix(getPrefix(tenant, id), store)),
  )
}

export function evictDocument(id: string, { tenant, memory }: Pick<Engine, 'tenant' | 'memory'>): void {
  const prefix = getDocumentPrefix(tenant, id)
  for (const key of [...memory.keys()]) if (key.includes(prefix)) memory.delete(key)
}

export async function deleteByPrefix(
  prefix: string,
  store: Store,
  shouldDelete: (key: string) => boolean = () => true,
): Promise<void> {
  await deleteKeys((await Array.fromAsync(store.list(prefix), ({ key }) => key)).filter(shouldDelete), store)
}

export async function deleteKeys(keys: readonly string[], store: Store): Promise<void> {
  await pLimit(DELETE_CONCURRENCY).map(keys, (key) => store.delete(key))
}

export type DocumentObjects = { tenant: string; id: string; entries: StoreEntry[] }

// `inbox` and `results` hold the users' own files, under any names.
const DOCUMENT_OBJECT = /^(?!inbox\/|results\/)([a-z0-9][a-z0-9_-]{0,127})\/documents\/([0-9a-f]{64})\//

/** The objects under `prefix` that sort after `after`, grouped by document. */
export async function* listDocumentObjects(
  store: Store,
  prefix: string,
  after?: string,
): AsyncGenerator<DocumentObjects> {
  let current: DocumentObjects | undefined
  for await (const entry of store.list(prefix, after)) {
    const [, tenant, id] = DOCUMENT_OBJECT.exec(entry.key) ?? []
    if (!tenant || !id) continue
    if (current?.id !== id || current.tenant !== tenant) {
      if (current) yield current
      current = { tenant, id, entries: [] }
    }
    current.entries.push(entry)
  }
  if (current) yield current
}

export type StoredDocument = { id: string; storedBytes: number; modified: Date }

/** In order of id, including partly indexed documents. */
export async function* listDocuments({ store, tenant }: TenantStore, afterId?: string): AsyncGenerator<StoredDocument> {
  const prefix = getDocumentsPrefix(tenant)
  // `0` is the first character that sorts after `/`.
  for await (const { id, entries } of listDocumentObjects(store, prefix, afterId && `${prefix}${afterId}0`)) {
    const { modified } = maxBy(entries, (entry) => entry.modified.getTime())!
    yield { id, storedBytes: sumBy(entries, ({ size }) => size), modified }
  }
}
