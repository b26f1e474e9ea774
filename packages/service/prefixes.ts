import { PinpageError } from '../core/errors.ts'
import { createDocumentNotFoundError, documentIdSchema, getTenantPrefix } from '../core/storage/keys.ts'

/** The store's prefixes that belong to no tenant. */
export const PREFIXES = {
  inbox: 'inbox/',
  results: 'results/',
  uploads: '_uploads/',
  keys: '_keys/',
  secrets: '_secrets/',
  inboxReceipts: '_inbox/',
  analyses: '_analyses/',
  /** The bots' records of what they have answered. */
  replies: '_replies/',
  queue: '_queue/',
} as const

/** The key of a presigned upload until its hash is verified. */
export function getUploadKey(tenant: string, id: string): string {
  if (!documentIdSchema.safeParse(id).success) throw createDocumentNotFoundError()
  return `${PREFIXES.uploads}${getTenantPrefix(tenant)}${id}`
}

/** Rejects a `tenant` that is invalid or reserved. */
export function checkTenant(tenant: string): string {
  const prefix = getTenantPrefix(tenant)
  if (prefix === PREFIXES.inbox || prefix === PREFIXES.results || /^(slack|mail)-/.test(tenant)) {
    const message = `A tenant can't be named inbox or results, or start with slack- or mail-, as "${tenant}" does.`
    throw new PinpageError('invalid_request', message)
  }
  return tenant
}
