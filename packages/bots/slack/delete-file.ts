import { type Engine, withTenant } from '../../core/engine.ts'
import type { Store } from '../../core/ports/store.ts'
import { removeDocument } from '../../service/remove-document.ts'
import { readRecord } from '../records.ts'
import { SLACK_TENANT_PREFIX } from './job.ts'
import { getFileRecordKey } from './thread.ts'

/** Deletes every conversation's copy of a file. Slack's `file_deleted` event doesn't name the conversations. */
export async function deleteSlackFile(fileId: string, engine: Engine): Promise<void> {
  const { store } = engine
  for await (const tenant of listSlackTenants(store)) {
    const key = getFileRecordKey(tenant, fileId)
    const documentId = await readRecord<string>(store, key)
    if (!documentId) continue
    await removeDocument(documentId, withTenant(engine, tenant))
    // Last, so that a retry finds the document again.
    await store.delete(key)
  }
}

async function* listSlackTenants(store: Store): AsyncGenerator<string> {
  for (let tenant = await findNextTenant(store); tenant; tenant = await findNextTenant(store, tenant)) yield tenant
}

async function findNextTenant(store: Store, previous?: string): Promise<string | undefined> {
  // `~` sorts after every key of the previous tenant.
  for await (const { key } of store.list(SLACK_TENANT_PREFIX, previous && `${previous}/~`)) return key.split('/')[0]
  return undefined
}
