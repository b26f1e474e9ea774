import { z } from 'zod'
import { encodeJson, sha256Hex } from '../core/bytes.ts'
import { PinpageError } from '../core/errors.ts'
import type { Store } from '../core/ports/store.ts'
import { findFirstEntry, listEntries, readJson } from './objects.ts'
import { checkTenant, PREFIXES } from './prefixes.ts'

const KEY_PREFIX = 'pp_'
const ID_LENGTH = 12

const recordSchema = z.object({ tenant: z.string(), createdAt: z.string(), revokedAt: z.string().optional() })

/** `id` is a prefix of the key's SHA-256. The key itself is never stored. */
export type KeyInfo = z.infer<typeof recordSchema> & { id: string }

export function hasKeyPrefix(text: string): boolean {
  return text.startsWith(KEY_PREFIX)
}

export async function createKey(tenant: string, store: Store): Promise<string> {
  // Alphanumeric, so that it is valid as an AWS access key id.
  const key = KEY_PREFIX + (await sha256Hex(crypto.getRandomValues(new Uint8Array(32)))).slice(0, 48)
  const record = { tenant: checkTenant(tenant), createdAt: new Date().toISOString() }
  await store.put(PREFIXES.keys + (await sha256Hex(key)), encodeJson(record))
  return key
}

/** Undefined for a key that is unknown or revoked. */
export async function findKeyTenant(key: string, store: Store): Promise<string | undefined> {
  return findKeyHashTenant(await sha256Hex(key), store)
}

export async function findKeyHashTenant(keyHash: string, store: Store): Promise<string | undefined> {
  const { value } = await readJson(store, PREFIXES.keys + keyHash, recordSchema)
  return value?.revokedAt ? undefined : value?.tenant
}

export async function hasKeyRecords(store: Store): Promise<boolean> {
  return (await findFirstEntry(store, PREFIXES.keys)) !== undefined
}

/** Oldest first, including revoked keys. */
export async function listKeys(store: Store): Promise<KeyInfo[]> {
  const keys: KeyInfo[] = []
  for await (const { key } of store.list(PREFIXES.keys)) {
    const { value } = await readJson(store, key, recordSchema)
    if (value) keys.push({ id: getKeyId(key), ...value })
  }
  return keys.sort((a, b) => a.createdAt.localeCompare(b.createdAt))
}

/** The record stays, so that revoking the last key doesn't open the server to callers without one. */
export async function revokeKey(keyOrId: string, store: Store): Promise<KeyInfo> {
  const hashPrefix = hasKeyPrefix(keyOrId) ? await sha256Hex(keyOrId) : keyOrId.toLowerCase()
  const [entry] = /^[0-9a-f]{12,64}$/.test(hashPrefix) ? await listEntries(store, PREFIXES.keys + hashPrefix) : []
  const record = entry && (await readJson(store, entry.key, recordSchema)).value
  if (!record) throw new PinpageError('not_found', 'There is no such key. Give the key, or its id from the list.')
  const revoked = { revokedAt: new Date().toISOString(), ...record }
  await store.put(entry.key, encodeJson(revoked))
  return { id: getKeyId(entry.key), ...revoked }
}

function getKeyId(storeKey: string): string {
  return storeKey.slice(PREFIXES.keys.length, PREFIXES.keys.length + ID_LENGTH)
}
