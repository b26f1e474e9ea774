import { chunk, uniq } from 'es-toolkit'
import type { Engine } from '../engine.ts'
import type { StoreEntry } from '../ports/store.ts'
import { deleteKeys, hasSource } from '../storage/documents.ts'
import { getChangesPrefix, getRemovalsPrefix } from './keys.ts'
import {
  addDocuments,
  type IndexAdapters,
  purgeRemovedRows,
  readManifests,
  removeAbsentDocuments,
  withTableRecovery,
} from './update-index.ts'

const CHANGES_PER_BATCH = 500
// An addition is recorded just before its manifest is written. After this long, its writer has failed.
const MAX_MANIFEST_DELAY_MS = 60_000

/** Applies the recorded additions and deletions to the table, and returns their number. */
export async function applyChanges(engine: Engine): Promise<number> {
  let appliedCount = 0
  for (const changes of chunk(await listChanges(engine), CHANGES_PER_BATCH)) {
    const ids = uniq(changes.map(getChangedId))
    const manifests = (await readManifests(ids, engine)).filter((manifest) => manifest !== undefined)
    const readyIds = new Set(manifests.map(({ id }) => id))
    const applicable: StoreEntry[] = []
    for (const change of changes) {
      const isRecent = Date.now() - change.modified.getTime() < MAX_MANIFEST_DELAY_MS
      const awaitsManifest =
        !readyIds.has(getChangedId(change)) && isRecent && (await hasSource(getChangedId(change), engine))
      if (!awaitsManifest) applicable.push(change)
    }
    await addDocuments(manifests, engine)
    await removeAbsentDocuments(
      applicable.map(getChangedId).filter((id) => !readyIds.has(id)),
      engine,
    )
    // A document that became ready between the two reads of its manifest is added by the next call.
    const absentIds = ids.filter((id) => !readyIds.has(id))
    const lateIds = (await readManifests(absentIds, engine)).map((manifest) => manifest?.id)
    const applied = applicable.filter((change) => !lateIds.includes(getChangedId(change)))
    await deleteKeys(
      applied.map(({ key }) => key),
      engine.store,
    )
    appliedCount += applied.length
  }
  return appliedCount
}

/** Erases the deleted documents from the table's files, for a store that no server sweeps. It adds no document. */
export async function purgeDeletedDocuments(adapters: IndexAdapters): Promise<void> {
  const { store, tenant } = adapters
  const changes = await listChanges(adapters)
  const manifests = await readManifests(changes.map(getChangedId), adapters)
  const deletions = changes.filter((_, index) => !manifests[index])
  if (deletions.length === 0 && (await Array.fromAsync(store.list(getRemovalsPrefix(tenant)))).length === 0) return
  await withTableRecovery(adapters, async () => {
    await removeAbsentDocuments(deletions.map(getChangedId), adapters)
    await purgeRemovedRows(adapters)
  })
  await deleteKeys(
    deletions.map(({ key }) => key),
    store,
  )
}

function listChanges({ store, tenant }: IndexAdapters): Promise<StoreEntry[]> {
  return Array.fromAsync(store.list(getChangesPrefix(tenant)))
}

function getChangedId({ key }: StoreEntry): string {
  return key.slice(key.lastIndexOf('/') + 1).split('-')[0]!
}
