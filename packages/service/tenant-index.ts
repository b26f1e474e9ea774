// Keeps a tenant's table equal to its ready documents. The table exists from the tenant's first collection query.

import { delay, once } from 'es-toolkit'
import { applyChanges } from '../core/collections/apply-changes.ts'
import { getBuildLeaseKey, getIndexStatePrefix, INDEXED_TENANTS_PREFIX } from '../core/collections/keys.ts'
import { isIndexingAllDocuments, recordChange } from '../core/collections/record-change.ts'
import {
  addDocuments,
  ensureTable,
  purgeRemovedRows,
  readManifests,
  removeAbsentDocuments,
  withTableRecovery,
} from '../core/collections/update-index.ts'
import type { Engine } from '../core/engine.ts'
import { PinpageError, toErrorBody } from '../core/errors.ts'
import type { Job } from '../core/ports/queue.ts'
import { listDocuments } from '../core/storage/documents.ts'
import { runOnce } from '../core/storage/lease.ts'
import { listEntries } from './objects.ts'
import type { Service } from './service.ts'
import type { Deadline } from './waiting.ts'

export const DOCUMENTS_PER_BATCH = 2000
const POLL_INTERVAL_MS = 300
// A job stops after this long, since another is queued for each further document.
const MAX_UPDATE_MS = 120_000

/** Makes every document that is ready now searchable. Throws `not_ready` if another process's build outlasts `deadline`. */
export async function updateTenantIndex({ engine, queue }: Service, { expiresAt, signal }: Deadline): Promise<void> {
  const { tenant } = engine
  // Each repeated request checks the finished documents again, so on a large tenant none might reach the others.
  const queueBuild = once(() => queue.send([{ kind: 'build-index', tenant }]))
  while (!(await ignoreHeldLease(() => buildIndex(engine, queueBuild)))) {
    if (Date.now() >= expiresAt) throw new PinpageError('not_ready', 'The collection index is still being built.')
    await delay(POLL_INTERVAL_MS, { signal })
  }
  if ((await applyChanges(engine)) > 0) await queue.send([{ kind: 'update-index', tenant }])
}

/** Finishes a build whose request was stopped. Throws the retryable `busy` while that request holds the lease. */
export function handleBuildIndex(_job: Job, { engine }: Service): Promise<void> {
  return withTableRecovery(engine, () => buildIndex(engine))
}

/** Without this job, the tenant's next collection query adds the document. */
export async function queueIndexUpdate({ engine, queue }: Service): Promise<void> {
  if (await isIndexingAllDocuments(engine)) await queue.send([{ kind: 'update-index', tenant: engine.tenant }])
}

/** One worker applies the changes of all, since a table on S3 takes only a few commits a second. */
export async function handleUpdateIndex(_job: Job, { engine }: Service): Promise<void> {
  const startedAt = Date.now()
  const update = async (): Promise<void> => {
    while ((await applyChanges(engine)) > 0 && Date.now() - startedAt < MAX_UPDATE_MS);
    await engine.collectionIndex.optimize({ tenant: engine.tenant })
  }
  await ignoreHeldLease(() => withMaintenanceLease(engine, update))
}

export async function queueIndexSweeps({ engine, queue }: Service): Promise<void> {
  const entries = await listEntries(engine.store, INDEXED_TENANTS_PREFIX)
  const jobs = entries.map(({ key }) => ({ kind: 'sweep-index', tenant: key.slice(INDEXED_TENANTS_PREFIX.length) }))
  if (jobs.length > 0) await queue.send(jobs)
}

/** Compares the table with the store, which covers an unrecorded change, and erases the deleted documents' rows. */
export function handleSweepIndex(_job: Job, { engine }: Service): Promise<void> {
  const { tenant, collectionIndex } = engine
  return withMaintenanceLease(engine, async () => {
    await applyChanges(engine)
    if (await isIndexingAllDocuments(engine)) await addAllDocuments(engine)
    for (const idPrefix of '0123456789abcdef') {
      const entries = await collectionIndex.listDocuments({ tenant, idPrefix })
      await removeAbsentDocuments(
        entries.map(({ document }) => document),
        engine,
      )
    }
    await purgeRemovedRows(engine)
  })
}

/** Adds all the tenant's documents, unless that has been done for the current table. */
async function buildIndex(engine: Engine, onFullBatch?: () => Promise<void>): Promise<void> {
  const { store, tenant, collectionIndex } = engine
  await runOnce(store, getBuildLeaseKey(tenant), async () => {
    await ensureTable(engine)
    await addAllDocuments(engine, onFullBatch)
    await collectionIndex.optimize({ tenant })
  })
}

async function addAllDocuments(engine: Engine, onFullBatch?: () => Promise<void>): Promise<void> {
  async function addBatch(ids: string[]): Promise<void> {
    const manifests = await readManifests(ids, engine)
    // Its worker may have looked for the build's lease before it existed, and so have recorded nothing.
    for (const [index, id] of ids.entries()) if (!manifests[index]) await recordChange(id, engine)
    await addDocuments(
      manifests.filter((manifest) => manifest !== undefined),
      engine,
    )
  }
  const ids: string[] = []
  for await (const { id } of listDocuments(engine)) {
    if (ids.push(id) < DOCUMENTS_PER_BATCH) continue
    await onFullBatch?.()
    await addBatch(ids.splice(0))
  }
  await addBatch(ids)
}

/** Throws `busy` while another worker holds the lease. After a table is replaced, the next query fills it. */
async function withMaintenanceLease(engine: Engine, task: () => Promise<void>): Promise<void> {
  const key = `${getIndexStatePrefix(engine.tenant)}maintenance`
  const hasRun = await runOnce(engine.store, key, () => withTableRecovery(engine, task))
  // A lease that is marked as done would skip every later task.
  await engine.store.delete(key)
  if (!hasRun) await withMaintenanceLease(engine, task)
}

/** Returns false if `task` fails because another process holds its lease. */
async function ignoreHeldLease(task: () => Promise<unknown>): Promise<boolean> {
  return task().then(
    () => true,
    (error: unknown) => (toErrorBody(error).code === 'busy' ? false : Promise.reject(error)),
  )
}
