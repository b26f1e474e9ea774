// Deletes the objects that a killed process, an earlier release or a retired model left under a document's prefix.

import { groupBy, maxBy } from 'es-toolkit'
import { toErrorBody } from '../core/errors.ts'
import type { DocumentOpener } from '../core/ports/opener.ts'
import type { Store, StoreEntry } from '../core/ports/store.ts'
import {
  createStoredSource,
  type DocumentObjects,
  deleteKeys,
  deletePlaintext,
  finishInterruptedDeletion,
  hasSource,
} from '../core/storage/documents.ts'
import { getFeaturesPrefix, getSourceKey } from '../core/storage/keys.ts'
import { type Manifest, readManifestState } from '../core/storage/manifest.ts'
import { removeFromCollections } from './collection-members.ts'
import { getUploadKey } from './prefixes.ts'
import { getRunKey } from './run.ts'

const DAY_MS = 86_400_000
// Processes with different models or settings may share a store, so a superseded feature isn't deleted at once.
const SUPERSEDED_FEATURE_DAYS = 7
const SAVED_ANSWER_DAYS = 1
// A PDF names its encryption dictionary in a trailer, which is at the end or, if it is linearised, at the start.
const TRAILER_SEARCH_BYTES = 1_000_000

const FEATURE_KEY = /^(?<family>.*\/features\/[a-z0-9]+)-[0-9a-f]{16}\//

/** Without `opener`, a locked PDF that is only partly indexed isn't recognised. */
export type CleanupAdapters = { store: Store; opener?: DocumentOpener }

export async function cleanDocument(objects: DocumentObjects, adapters: CleanupAdapters): Promise<void> {
  const { store } = adapters
  const { tenant, id, entries } = objects
  const tenantStore = { store, tenant }
  const { manifest, isDeleted, formatError } = await readManifestState(id, tenantStore)
  if (formatError) return
  if (isDeleted) {
    await store.delete(getUploadKey(tenant, id))
    await removeFromCollections(id, tenantStore)
    return finishInterruptedDeletion(id, tenantStore)
  }

  const source = entries.find(({ key }) => key === getSourceKey(tenant, id))
  // The listing may precede the upload of the source.
  if (!source && !(await hasSource(id, tenantStore))) await deleteKeys(findOrphanedKeys(objects, manifest), store)
  if (entries.some(({ key }) => key.startsWith(getFeaturesPrefix(tenant, id)))) {
    const isLocked = manifest?.locked ?? (source && (await needsPassword(source, objects, adapters)))
    if (isLocked) await deletePlaintext(id, tenantStore)
  }
  const expiredAnswers = entries.filter(
    (entry) => /\/answers\//.test(entry.key.slice(tenant.length + 1)) && isOlderThan(entry, SAVED_ANSWER_DAYS),
  )
  const expired = [...expiredAnswers, ...findSupersededFeatures(entries, manifest)]
  await deleteKeys(
    expired.map(({ key }) => key),
    store,
  )
}

export function isOlderThan({ modified }: StoreEntry, days: number): boolean {
  return Date.now() - modified.getTime() > days * DAY_MS
}

/** The keys that have no use without a source. */
function findOrphanedKeys({ tenant, id, entries }: DocumentObjects, manifest: Manifest | undefined): string[] {
  const keys = entries.map(({ key }) => key)
  // A document that has only lost its source still answers questions, and an upload repairs it.
  if (manifest && keys.some((key) => FEATURE_KEY.test(key))) return []
  // A run records a failure, or waits for its upload to be verified.
  if (keys.includes(getRunKey(tenant, id))) return keys.filter((key) => FEATURE_KEY.test(key))
  return keys
}

/** The features of a kind, such as `siglip`, for which the document has a more recently written fingerprint. */
function findSupersededFeatures(entries: StoreEntry[], manifest: Manifest | undefined): StoreEntry[] {
  const getDirectory = ({ key }: StoreEntry): string => key.slice(0, key.lastIndexOf('/') + 1)
  const features = entries.filter(({ key }) => FEATURE_KEY.test(key))
  const families = Object.values(groupBy(features, ({ key }) => FEATURE_KEY.exec(key)!.groups!.family!))
  const latest = families.map((family) => maxBy(family, ({ modified }) => modified.getTime())!)
  // After a return to earlier settings, the fingerprints in use aren't the most recently written ones.
  if (!latest.some((entry) => getDirectory(entry).endsWith(`/${manifest?.recipe}/`))) return []
  const latestDirectories = new Set(latest.map(getDirectory))
  return Object.entries(groupBy(features, getDirectory))
    .filter(([directory]) => !latestDirectories.has(directory))
    .flatMap(([, group]) => (group.every((entry) => isOlderThan(entry, SUPERSEDED_FEATURE_DAYS)) ? group : []))
}

/** For a partly indexed document, which has no manifest. A PDF that only restricts copying is encrypted too. */
async function needsPassword(
  source: StoreEntry,
  { tenant, id }: DocumentObjects,
  { store, opener }: CleanupAdapters,
): Promise<boolean> {
  if (!opener || !(await hasEncryptionDictionary(source, store))) return false
  return opener.open(createStoredSource(id, { store, tenant })).then(
    (file) => file.close().then(() => false),
    (error: unknown) => toErrorBody(error).code === 'password_required',
  )
}

async function hasEncryptionDictionary({ key, size }: StoreEntry, store: Store): Promise<boolean> {
  for (const offset of new Set([0, Math.max(0, size - TRAILER_SEARCH_BYTES)])) {
    const stored = await store.get(key, { offset, length: TRAILER_SEARCH_BYTES })
    if (new TextDecoder().decode(stored?.bytes).includes('/Encrypt')) return true
  }
  return false
}
