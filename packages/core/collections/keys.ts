import { getTenantPrefix } from '../storage/keys.ts'

/** Everything under it is derived data, and can be deleted at any time. */
export const SEARCH_PREFIX = '_search/'
/** The search engine's own files. */
export const INDEX_TABLES_PREFIX = `${SEARCH_PREFIX}tables/`
/** Has an object for each tenant that has a table. It holds the table's generation, or nothing during creation. */
export const INDEXED_TENANTS_PREFIX = `${SEARCH_PREFIX}tenants/`

export function getIndexedTenantKey(tenant: string): string {
  return INDEXED_TENANTS_PREFIX + getTenantPrefix(tenant).slice(0, -1)
}

export function getIndexStatePrefix(tenant: string): string {
  return `${SEARCH_PREFIX}state/${getTenantPrefix(tenant)}`
}

/** The lease of the task that indexes all the tenant's documents. From its start, each new document is recorded. */
export function getBuildLeaseKey(tenant: string): string {
  return `${getIndexStatePrefix(tenant)}build`
}

/** Has an empty object, `<id>-<uuid>`, for each addition or deletion that the table may not reflect yet. */
export function getChangesPrefix(tenant: string): string {
  return `${getIndexStatePrefix(tenant)}changes/`
}

/** Has an empty object for each removal whose rows may still be in the table's files. */
export function getRemovalsPrefix(tenant: string): string {
  return `${getIndexStatePrefix(tenant)}removals/`
}

/** The library's cache of the ids of files. */
export function getFileCachePrefix(tenant: string): string {
  return `${SEARCH_PREFIX}files/${getTenantPrefix(tenant)}`
}
