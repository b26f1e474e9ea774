import { z } from 'zod'
import { withTenant } from '../core/engine.ts'
import type { Job } from '../core/ports/queue.ts'
import type { Store } from '../core/ports/store.ts'
import { type DocumentObjects, listDocumentObjects } from '../core/storage/documents.ts'
import { getManifestKey, getSourceKey } from '../core/storage/keys.ts'
import { ANALYSIS_RETENTION_DAYS } from './analysis.ts'
import { cleanDocument, isOlderThan } from './cleanup.ts'
import { PREFIXES } from './prefixes.ts'
import { removeDocument } from './remove-document.ts'
import { getRunKey } from './run.ts'
import type { Service } from './service.ts'
import { queueIndexSweeps } from './tenant-index.ts'

const UPLOAD_DAYS = 2
const REPLY_DAYS = 30
const MAX_JOB_MS = 120_000

/**
 * Deletes expired uploads, Textract jobs and reply records, and documents older than `retentionDays` if it is set.
 * Runs `cleanDocument` on the other documents, and then queues the sweep of each tenant's collection index.
 */
export async function handleSweep(job: Job, service: Service): Promise<void> {
  const { engine, settings, queue, log } = service
  const { after } = z.object({ after: z.string().optional() }).parse(job)
  const { store } = engine
  if (!after) {
    await deleteExpired(PREFIXES.uploads, UPLOAD_DAYS, store)
    await deleteExpired(PREFIXES.analyses, ANALYSIS_RETENTION_DAYS, store)
    await deleteExpired(PREFIXES.replies, REPLY_DAYS, store)
  }
  const startedAt = Date.now()
  for await (const objects of listDocumentObjects(store, '', after)) {
    const { tenant, id, entries } = objects
    if (settings.retentionDays && isExpired(objects, settings.retentionDays)) {
      await removeDocument(id, withTenant(engine, tenant))
      log({ event: 'expired', tenant, document: id })
    } else await cleanDocument(objects, engine)
    if (Date.now() - startedAt > MAX_JOB_MS) return queue.send([{ kind: 'sweep', after: entries.at(-1)!.key }])
  }
  await queueIndexSweeps(service)
}

/** A failed document may have a run and no source, and a damaged one only a manifest. */
function isExpired({ tenant, id, entries }: DocumentObjects, retentionDays: number): boolean {
  const [dated] = [getSourceKey, getRunKey, getManifestKey].flatMap((getKey) =>
    entries.filter(({ key }) => key === getKey(tenant, id)),
  )
  return dated !== undefined && isOlderThan(dated, retentionDays)
}

async function deleteExpired(prefix: string, days: number, store: Store): Promise<void> {
  for await (const entry of store.list(prefix)) if (isOlderThan(entry, days)) await store.delete(entry.key)
}
