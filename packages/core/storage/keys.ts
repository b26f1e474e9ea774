import { z } from 'zod'
import { PinpageError } from '../errors.ts'
import type { DocumentKey } from './encryption.ts'

// Lower case only, since some file systems fold case. No leading `_`, which marks the service's own prefixes.
export const tenantSchema = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,127}$/, 'A tenant is up to 128 lower-case letters, digits, hyphens and underscores')

export const documentIdSchema = z.string().regex(/^[0-9a-f]{64}$/, 'A document id is a SHA-256 in lower-case hex')

export function getTenantPrefix(tenant: string): string {
  const { error } = tenantSchema.safeParse(tenant)
  if (error) throw new PinpageError('invalid_request', `${error.issues[0]!.message}.`)
  return `${tenant}/`
}

export function getDocumentsPrefix(tenant: string): string {
  return `${getTenantPrefix(tenant)}documents/`
}

export function getDocumentPrefix(tenant: string, id: string): string {
  if (!documentIdSchema.safeParse(id).success) throw createDocumentNotFoundError()
  return `${getDocumentsPrefix(tenant)}${id}/`
}

export function getSourceKey(tenant: string, id: string): string {
  return `${getDocumentPrefix(tenant, id)}source`
}

export function getManifestKey(tenant: string, id: string): string {
  return `${getDocumentPrefix(tenant, id)}manifest.json`
}

/** The prefix of `features/` and `answers/`. A locked PDF has one for each key. */
export function getDerivedPrefix(tenant: string, id: string, documentKey?: DocumentKey): string {
  return getDocumentPrefix(tenant, id) + (documentKey ? `encrypted/${documentKey.id}/` : '')
}

export function getFeaturesPrefix(tenant: string, id: string, documentKey?: DocumentKey): string {
  return `${getDerivedPrefix(tenant, id, documentKey)}features/`
}

export function getAnswersPrefix(tenant: string, id: string, documentKey?: DocumentKey): string {
  return `${getDerivedPrefix(tenant, id, documentKey)}answers/`
}

export function createDocumentNotFoundError(): PinpageError {
  return new PinpageError('not_found', 'There is no such document.')
}
