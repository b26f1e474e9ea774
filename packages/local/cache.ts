import { existsSync } from 'node:fs'
import { uniq } from 'es-toolkit'
import { sha256Hex } from '../core/bytes.ts'
import { purgeDeletedDocuments } from '../core/collections/apply-changes.ts'
import { getFileCachePrefix } from '../core/collections/keys.ts'
import { recordAddition } from '../core/collections/record-change.ts'
import { PinpageError } from '../core/errors.ts'
import {
  createStoredSource,
  deleteByPrefix,
  listDocuments,
  putInDocument,
  type StoredDocument,
} from '../core/storage/documents.ts'
import { getDocumentPrefix, getManifestKey, getTenantPrefix } from '../core/storage/keys.ts'
import { readManifestState } from '../core/storage/manifest.ts'
import { putSource } from '../core/storage/source.ts'
import { listEntries } from '../service/objects.ts'
import { checkTenant, PREFIXES } from '../service/prefixes.ts'
import { removeDocument } from '../service/remove-document.ts'
import { cleanTenants, OWN_TENANTS } from './clean-store.ts'
import { openCollectionIndex } from './open-collection-index.ts'
import { openStore } from './open-store.ts'
import { withInput } from './read-input.ts'
import { loadSettings } from './settings.ts'

/** A partly indexed document has no `name` and no `pageCount`. One in a later format has only `error`. */
export type CachedDocument = StoredDocument & { tenant: string; name?: string; pageCount?: number; error?: string }

/** `name` is a file path, an id or an id prefix. */
export type Cache = {
  list(): AsyncIterable<CachedDocument>
  /** The ids of the documents and of the unconfirmed uploads. */
  listIds(): Promise<string[]>
  /** Returns the id. */
  remove(name: string): Promise<string>
  /** Erases the removed documents from the collection index. For a tenant with a key, a server's sweep does that. */
  purgeIndex(): Promise<void>
  /** Returns the id. */
  copy(name: string, targetTenant: string): Promise<string>
}

const COPIED_OBJECT = /^(encrypted\/\w+\/)?features\//

/** Without `onlyTenant`, the cache covers `OWN_TENANTS`. */
export async function openCache(onlyTenant?: string): Promise<Cache> {
  const store = await openStore(loadSettings().store)
  const tenants = onlyTenant === undefined ? OWN_TENANTS : [onlyTenant]

  async function listIds(): Promise<string[]> {
    const ids: string[][] = []
    for (const tenant of tenants) {
      const uploads = await listEntries(store, PREFIXES.uploads + getTenantPrefix(tenant))
      ids.push(uploads.map(({ key }) => key.slice(key.lastIndexOf('/') + 1)))
      ids.push(await Array.fromAsync(listDocuments({ store, tenant }), ({ id }) => id))
    }
    return uniq(ids.flat())
  }

  async function resolveId(name: string): Promise<string> {
    if (existsSync(name)) return withInput(name, sha256Hex)
    if (/^[0-9a-f]{64}$/.test(name)) return name
    const ids = /^[0-9a-f]{8,}$/.test(name) ? (await listIds()).filter((id) => id.startsWith(name)) : []
    if (ids.length > 1) throw new PinpageError('invalid_request', `${name}: Several documents' ids start with this.`)
    if (ids.length === 0) throw createNotStoredError(name)
    return ids[0]!
  }

  /** Copies the source and the features, and then the manifest. */
  async function copyDocument(id: string, tenant: string, targetTenant: string): Promise<boolean> {
    const { manifest, formatError } = await readManifestState(id, { store, tenant })
    if (formatError) throw formatError
    if (!manifest) return false
    const target = { store, tenant: targetTenant }
    await putSource(id, await createStoredSource(id, { store, tenant }).bytes(), target)
    const prefix = getDocumentPrefix(tenant, id)
    const keys = (await listEntries(store, prefix)).map(({ key }) => key)
    for (const key of [
      ...keys.filter((key) => COPIED_OBJECT.test(key.slice(prefix.length))),
      getManifestKey(tenant, id),
    ]) {
      const stored = await store.get(key)
      const targetKey = getDocumentPrefix(targetTenant, id) + key.slice(prefix.length)
      if (key === getManifestKey(tenant, id)) await recordAddition(id, target)
      if (stored) await putInDocument(id, targetKey, stored.bytes, target)
    }
    return true
  }

  return {
    listIds,
    async *list() {
      // A read-only store can still be listed.
      await cleanTenants(tenants, { store }).catch(() => undefined)
      for (const tenant of tenants) {
        for await (const document of listDocuments({ store, tenant })) {
          const { manifest, formatError } = await readManifestState(document.id, { store, tenant })
          yield {
            ...document,
            tenant,
            name: manifest?.name,
            pageCount: manifest?.pageCount,
            error: formatError?.message,
          }
        }
      }
    },
    async remove(name) {
      const id = await resolveId(name)
      const existed = await Promise.all(tenants.map((tenant) => removeDocument(id, { store, tenant })))
      if (existed.includes(true)) return id
      throw createNotStoredError(name)
    },
    async purgeIndex() {
      const collectionIndex = await openCollectionIndex(loadSettings().store)
      for (const tenant of tenants.filter((it) => OWN_TENANTS.includes(it))) {
        await deleteByPrefix(getFileCachePrefix(tenant), store)
        await purgeDeletedDocuments({ store, tenant, collectionIndex })
      }
    },
    async copy(name, targetTenant) {
      checkTenant(targetTenant)
      const id = await resolveId(name)
      for (const tenant of tenants) if (await copyDocument(id, tenant, targetTenant)) return id
      throw createNotStoredError(name)
    },
  }
}

function createNotStoredError(name: string): PinpageError {
  return new PinpageError('not_found', `${name}: No such document is stored.`)
}
