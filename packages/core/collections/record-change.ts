import type { Engine } from '../engine.ts'
import { getBuildLeaseKey, getChangesPrefix, getIndexedTenantKey } from './keys.ts'

type TenantStore = Pick<Engine, 'store' | 'tenant'>

/** Call it before the manifest is written. */
export async function recordAddition(id: string, tenantStore: TenantStore): Promise<void> {
  if (await isIndexingAllDocuments(tenantStore)) await recordChange(id, tenantStore)
}

export async function recordDeletion(id: string, tenantStore: TenantStore): Promise<void> {
  if (await tenantStore.store.get(getIndexedTenantKey(tenantStore.tenant))) await recordChange(id, tenantStore)
}

export async function isIndexingAllDocuments({ store, tenant }: TenantStore): Promise<boolean> {
  return (await store.get(getBuildLeaseKey(tenant))) !== undefined
}

/** The key is unique, so that applying an earlier change never deletes the record of a later one. */
export async function recordChange(id: string, { store, tenant }: TenantStore): Promise<void> {
  await store.put(`${getChangesPrefix(tenant)}${id}-${crypto.randomUUID()}`, new Uint8Array())
}
