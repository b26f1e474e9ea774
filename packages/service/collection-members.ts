import { z } from 'zod'
import { encodeUtf8 } from '../core/bytes.ts'
import type { Engine } from '../core/engine.ts'
import { PinpageError } from '../core/errors.ts'
import { hasSource, type TenantStore } from '../core/storage/documents.ts'
import { loadCached } from '../core/storage/features.ts'
import { createDocumentNotFoundError, getDocumentPrefix, getTenantPrefix } from '../core/storage/keys.ts'
import { findFirstEntry, listEntries } from './objects.ts'

/** The collection of every document of a tenant. */
export const ALL_DOCUMENTS = 'all'
/** The ids of a named collection go to the index with each query, in a payload of at most 4.6 MB. */
export const MAX_MEMBERS = 50_000

export const collectionNameSchema = z
  .string()
  .regex(
    /^[a-z0-9][a-z0-9_-]{0,63}$/,
    'A collection name is up to 64 lower-case letters, digits, hyphens and underscores',
  )

const CACHED_BYTES_PER_ID = 150

export async function addMember(name: string, id: string, tenantStore: TenantStore): Promise<void> {
  const { store, tenant } = tenantStore
  checkNotAll(name)
  // First, so that deleting the document finds every collection that has it.
  await store.put(getMembershipsPrefix(tenant, id) + name, new Uint8Array())
  await store.put(getMembersPrefix(tenant, name) + id, new Uint8Array())
  await changeVersion(name, tenantStore)
  if (await hasSource(id, tenantStore)) return
  await removeMember(name, id, tenantStore)
  throw createDocumentNotFoundError()
}

/** Removing a document that isn't a member succeeds. */
export async function removeMember(name: string, id: string, tenantStore: TenantStore): Promise<void> {
  const { store, tenant } = tenantStore
  checkNotAll(name)
  const membershipKey = getMembershipsPrefix(tenant, id) + name
  await store.delete(getMembersPrefix(tenant, name) + id)
  const deleteVersion = (): Promise<void> => store.delete(getVersionKey(tenant, name))
  // Without a version the list isn't cached. On a full disk none can be written, and a deletion must still work.
  const hasMembers = await findFirstEntry(store, getMembersPrefix(tenant, name))
  await (hasMembers ? changeVersion(name, tenantStore).catch(deleteVersion) : deleteVersion())
  await store.delete(membershipKey)
}

export async function removeFromCollections(id: string, tenantStore: TenantStore): Promise<void> {
  const prefix = getMembershipsPrefix(tenantStore.tenant, id)
  for (const { key } of await listEntries(tenantStore.store, prefix))
    await removeMember(key.slice(prefix.length), id, tenantStore)
}

/** The list is cached under the collection's version, so that a query reads one object and lists none. */
export async function listMembers(name: string, engine: Engine): Promise<string[]> {
  const { store, tenant } = engine
  const prefix = getMembersPrefix(tenant, name)
  async function readMembers(): Promise<{ value: string[]; size: number }> {
    const ids: string[] = []
    for await (const { key } of store.list(prefix)) {
      if (ids.push(key.slice(prefix.length)) <= MAX_MEMBERS) continue
      throw new PinpageError(
        'too_large',
        `The collection "${name}" is over the limit of ${MAX_MEMBERS} documents. "all" has none.`,
      )
    }
    return { value: ids, size: CACHED_BYTES_PER_ID * (ids.length + 1) }
  }
  const stored = await store.get(getVersionKey(tenant, name))
  return stored ? loadCached(`${prefix}#${stored.version}`, engine, readMembers) : (await readMembers()).value
}

function checkNotAll(name: string): void {
  if (name !== ALL_DOCUMENTS) return
  throw new PinpageError(
    'invalid_request',
    `The collection "${ALL_DOCUMENTS}" always has every document. Use another name.`,
  )
}

async function changeVersion(name: string, { store, tenant }: TenantStore): Promise<void> {
  await store.put(getVersionKey(tenant, name), encodeUtf8(crypto.randomUUID()))
}

function getMembersPrefix(tenant: string, name: string): string {
  return `${getTenantPrefix(tenant)}collections/${name}/members/`
}

function getVersionKey(tenant: string, name: string): string {
  return `${getTenantPrefix(tenant)}collections/${name}/version`
}

function getMembershipsPrefix(tenant: string, id: string): string {
  return `${getDocumentPrefix(tenant, id)}collections/`
}
