import { decodeJson, encodeJson, sha256Hex } from '../core/bytes.ts'
import type { Store } from '../core/ports/store.ts'

/** A hash of untrusted ids that is safe in a store key. */
export async function hashIds(...ids: string[]): Promise<string> {
  return (await sha256Hex(JSON.stringify(ids))).slice(0, 40)
}

export async function readRecord<Value>(store: Store, key: string): Promise<Value | undefined> {
  const stored = await store.get(key)
  return stored && (decodeJson(stored.bytes) as Value)
}

export async function writeRecord(store: Store, key: string, value: unknown): Promise<void> {
  await store.put(key, encodeJson(value))
}

/** Runs `task` unless an earlier delivery stored its result under `key`, and returns the result. */
export async function runCheckpointed<Value>(store: Store, key: string, task: () => Promise<Value>): Promise<Value> {
  const checkpoint = await readRecord<{ value: Value }>(store, key)
  if (checkpoint) return checkpoint.value
  const value = await task()
  await writeRecord(store, key, { value })
  return value
}
