import { attempt } from 'es-toolkit'
import { z } from 'zod'
import { decodeJson } from '../core/bytes.ts'
import type { Job } from '../core/ports/queue.ts'
import type { Store, StoreEntry } from '../core/ports/store.ts'

/** A stored JSON object and its version. `value` is undefined if the object is missing or corrupt. */
export async function readJson<Value>(
  store: Store,
  key: string,
  schema: z.ZodType<Value>,
): Promise<{ value?: Value; version?: string }> {
  const stored = await store.get(key)
  const [, json] = attempt(() => stored && decodeJson(stored.bytes))
  return { value: schema.safeParse(json).data, version: stored?.version }
}

export async function readJob(store: Store, key: string): Promise<Job | undefined> {
  return (await readJson(store, key, z.looseObject({ kind: z.string() }))).value
}

export function listEntries(store: Store, prefix: string): Promise<StoreEntry[]> {
  return Array.fromAsync(store.list(prefix))
}

export async function findFirstEntry(store: Store, prefix: string): Promise<StoreEntry | undefined> {
  for await (const entry of store.list(prefix)) return entry
  return undefined
}

/** An object's size and time, without its bytes. */
export async function findEntry(store: Store, key: string): Promise<StoreEntry | undefined> {
  const entry = await findFirstEntry(store, key)
  return entry?.key === key ? entry : undefined
}
