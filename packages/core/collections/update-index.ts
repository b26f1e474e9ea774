import { chunk } from 'es-toolkit'
import pLimit from 'p-limit'
import { encodeUtf8 } from '../bytes.ts'
import type { Engine } from '../engine.ts'
import { PinpageError } from '../errors.ts'
import type { IndexRow } from '../ports/collection-index.ts'
import { deleteKeys } from '../storage/documents.ts'
import { type Manifest, readManifestState } from '../storage/manifest.ts'
import { createIndexRows, getRowFingerprint } from './index-rows.ts'
import { getBuildLeaseKey, getIndexedTenantKey, getRemovalsPrefix } from './keys.ts'
import { ignoreLostDocument } from './lost-document.ts'

export type IndexAdapters = Pick<Engine, 'store' | 'tenant' | 'collectionIndex'>

export const READ_CONCURRENCY = 16
const IDS_PER_CALL = 2000
// Lambda limits a request to 6 MB, and a payload grows by a third in base64.
const MAX_BYTES_PER_CALL = 2_500_000
const ROW_OVERHEAD_BYTES = 550

/** Creates the tenant's table, unless it has one. Returns its generation, which changes when it is replaced. */
export async function ensureTable(adapters: IndexAdapters): Promise<string | undefined> {
  const stored = await adapters.store.get(getIndexedTenantKey(adapters.tenant))
  return stored?.bytes.length ? stored.version : createTable(adapters, { replace: false })
}

async function createTable(adapters: IndexAdapters, { replace }: { replace: boolean }): Promise<string | undefined> {
  const { store, tenant, collectionIndex } = adapters
  // First, so that no deletion goes unrecorded, and so that the store creates the parent directory with its own mode.
  await store.put(getIndexedTenantKey(tenant), new Uint8Array())
  await collectionIndex.createTable({ tenant, replace })
  return store.put(getIndexedTenantKey(tenant), encodeUtf8(crypto.randomUUID()))
}

/** Runs `task`. If it finds the table missing or damaged, it runs once more on an empty one, which it must fill. */
export async function withTableRecovery<Result>(adapters: IndexAdapters, task: () => Promise<Result>): Promise<Result> {
  const { store, tenant } = adapters
  try {
    return await task()
  } catch (error) {
    if (!(error instanceof PinpageError && error.code === 'not_found')) throw error
    // The lease is deleted on both sides, so that neither a crash nor a concurrent build leaves it marked as done.
    await store.delete(getBuildLeaseKey(tenant))
    await createTable(adapters, { replace: true })
    await store.delete(getBuildLeaseKey(tenant))
    return task()
  }
}

/** Adds the documents that the table lacks or has under another fingerprint. A locked PDF is never added. */
export async function addDocuments(
  manifests: readonly Manifest[],
  engine: Engine,
  signal?: AbortSignal,
): Promise<void> {
  const { tenant, collectionIndex } = engine
  for (const batch of chunk(manifests, IDS_PER_CALL)) {
    const entries = await collectionIndex.listDocuments({ tenant, ids: batch.map(({ id }) => id) })
    const fingerprints = new Map(entries.map(({ document, fingerprint }) => [document, fingerprint]))
    const missing = batch.filter(
      (manifest) => !manifest.locked && fingerprints.get(manifest.id) !== getRowFingerprint(manifest),
    )
    const outdatedIds = missing.map(({ id }) => id).filter((id) => fingerprints.has(id))
    if (outdatedIds.length > 0) await removeDocuments(outdatedIds, engine)
    for await (const rows of generateRowBatches(missing, engine)) {
      signal?.throwIfAborted()
      await collectionIndex.addRows({ tenant, rows })
    }
    // A deletion that was applied while the rows were being written would otherwise be lost.
    await removeAbsentDocuments(
      missing.map(({ id }) => id),
      engine,
    )
  }
}

/** The manifest of each of `ids`, or undefined for a document that is deleted or not ready. */
export function readManifests(ids: readonly string[], adapters: IndexAdapters): Promise<(Manifest | undefined)[]> {
  return pLimit(READ_CONCURRENCY).map(ids, async (id) => (await readManifestState(id, adapters)).manifest)
}

export async function removeAbsentDocuments(ids: readonly string[], adapters: IndexAdapters): Promise<void> {
  const manifests = await readManifests(ids, adapters)
  for (const batch of chunk(
    ids.filter((_, index) => !manifests[index]),
    IDS_PER_CALL,
  )) {
    await removeDocuments(batch, adapters)
  }
}

async function removeDocuments(ids: string[], adapters: IndexAdapters): Promise<void> {
  const { store, tenant, collectionIndex } = adapters
  const createKey = (): string => getRemovalsPrefix(tenant) + crypto.randomUUID()
  // After a crash, the repeated call removes no row, so a record must precede the removal.
  const pendingKey = createKey()
  await store.put(pendingKey, new Uint8Array())
  const removedRowCount = await collectionIndex.removeDocuments({ tenant, ids })
  // A concurrent purge may have consumed the first record before the rows were removed.
  if (removedRowCount > 0) await store.put(createKey(), new Uint8Array())
  await store.delete(pendingKey)
}

/** Erases the removed rows from the table's files, if there are any. Otherwise it only indexes the appended rows. */
export async function purgeRemovedRows({ store, tenant, collectionIndex }: IndexAdapters): Promise<void> {
  const keys = await Array.fromAsync(store.list(getRemovalsPrefix(tenant)), ({ key }) => key)
  await collectionIndex.optimize({ tenant, purge: keys.length > 0 })
  await deleteKeys(keys, store)
}

async function* generateRowBatches(manifests: readonly Manifest[], engine: Engine): AsyncGenerator<IndexRow[]> {
  let [batch, byteCount] = [[] as IndexRow[], 0]
  for (const group of chunk(manifests, READ_CONCURRENCY)) {
    const rows = await Promise.all(group.map((manifest) => ignoreLostDocument(() => createIndexRows(manifest, engine))))
    for (const row of rows.flatMap((documentRows) => documentRows ?? [])) {
      const terms = 'vector' in row ? row.passageTerms : row.documentTerms
      // UTF-8 has up to three bytes for each UTF-16 code unit.
      const rowBytes = ROW_OVERHEAD_BYTES + terms.length * (/^[ -~]*$/.test(terms) ? 1 : 3)
      if (batch.length > 0 && byteCount + rowBytes > MAX_BYTES_PER_CALL) {
        yield batch
        ;[batch, byteCount] = [[], 0]
      }
      batch.push(row)
      byteCount += rowBytes
    }
  }
  if (batch.length > 0) yield batch
}
