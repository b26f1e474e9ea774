import { encodeUtf8, sha256Hex } from '../core/bytes.ts'
import type { Store } from '../core/ports/store.ts'
import { PREFIXES } from './prefixes.ts'

// The limits of most file systems and of S3.
const MAX_NAME_BYTES = 255
const MAX_KEY_BYTES = 1024
const HASH_LENGTH = 8

export async function putResult(inboxKey: string, outcome: object, store: Store): Promise<void> {
  const result = { file: toDisplayName(inboxKey.slice(PREFIXES.inbox.length)), ...outcome }
  await withResultKey(inboxKey, (key) => store.put(key, encodeUtf8(`${JSON.stringify(result, null, 2)}\n`)))
}

/**
 * Calls `operation` with the key of the result for `inboxKey`. If that fails and the key is over a limit that
 * some stores have, it is called again with a truncated name, which ends in a hash of the whole one.
 */
export async function withResultKey(inboxKey: string, operation: (key: string) => Promise<unknown>): Promise<void> {
  const nameIndex = inboxKey.lastIndexOf('/') + 1
  const directory = `${PREFIXES.results}${inboxKey.slice(PREFIXES.inbox.length, nameIndex)}`
  const name = inboxKey.slice(nameIndex)
  try {
    await operation(`${directory}${name}.json`)
  } catch (error) {
    const maxBytes = Math.min(MAX_NAME_BYTES, MAX_KEY_BYTES - encodeUtf8(directory).length)
    if (encodeUtf8(`${name}.json`).length <= maxBytes) throw error
    const suffix = `~${(await sha256Hex(JSON.stringify(name))).slice(0, HASH_LENGTH)}.json`
    const { read } = new TextEncoder().encodeInto(name, new Uint8Array(Math.max(0, maxBytes - suffix.length)))
    await operation(`${directory}${name.slice(0, read)}${suffix}`)
  }
}

/** The directory store maps the bytes of a name that isn't UTF-8 to lone surrogates. They are shown as Latin-1. */
export function toDisplayName(name: string): string {
  return name.replace(/[\udc80-\udcff]/gu, (surrogate) => String.fromCharCode(surrogate.charCodeAt(0) & 0xff))
}
