import { memoize } from 'es-toolkit'
import { sha256Hex } from '../bytes.ts'
import type { Engine } from '../engine.ts'
import { PinpageError } from '../errors.ts'
import { putInDocument } from './documents.ts'
import type { DocumentKey } from './encryption.ts'
import { getFeaturesPrefix } from './keys.ts'
import { decodeFeatureRecord, encodeFeatureRecord } from './record.ts'

export type FeatureName = {
  file: { id: string; getKey(): Promise<DocumentKey | undefined> }
  fingerprint: string
  name: string
}

// Every feature read needs its fingerprint, and a process has only a few distinct ones.
const memoizedSha256 = memoize(sha256Hex)

/** A key segment that changes with any of `inputs`. */
export async function createFingerprint(kind: string, ...inputs: unknown[]): Promise<string> {
  return `${kind}-${(await memoizedSha256(JSON.stringify(inputs))).slice(0, 16)}`
}

// The loads in progress for each engine's cache, so that concurrent questions share them.
const pendingLoads = new WeakMap<Engine['memory'], Map<string, Promise<object>>>()

export async function getFeatureKey({ file, fingerprint, name }: FeatureName, { tenant }: Engine): Promise<string> {
  return `${getFeaturesPrefix(tenant, file.id, await file.getKey())}${fingerprint}/${name}`
}

/** Loads the feature or, if it is missing or corrupt, computes and stores it. */
export async function loadOrComputeFeature<Value extends object>(
  name: FeatureName,
  engine: Engine,
  compute: () => Promise<Value>,
): Promise<Value> {
  const key = await getFeatureKey(name, engine)
  const documentKey = await name.file.getKey()
  return loadCached(key, engine, async () => {
    const stored = await engine.store.get(key)
    const intact = stored && (await decodeFeatureRecord<Value>(stored.bytes, documentKey))
    if (intact) return { value: intact, size: stored.bytes.length }
    const value = await compute()
    const bytes = await encodeFeatureRecord(value, documentKey)
    await putInDocument(name.file.id, key, bytes, engine)
    return { value, size: bytes.length }
  })
}

/** Runs `load` once for concurrent calls, and caches its value in memory. An error isn't cached. */
export async function loadCached<Value extends object>(
  key: string,
  { memory }: Pick<Engine, 'memory'>,
  load: () => Promise<{ value: Value; size: number }>,
): Promise<Value> {
  const loading = pendingLoads.get(memory) ?? new Map<string, Promise<object>>()
  pendingLoads.set(memory, loading)
  const cached = memory.get(key)
  if (cached) return cached as Value
  const pending = loading.get(key) as Promise<Value> | undefined
  if (pending) {
    // The caller that started the load may have aborted it. An abort reason isn't a PinpageError.
    return pending.catch((error: unknown) =>
      error instanceof PinpageError ? Promise.reject(error) : loadCached(key, { memory }, load),
    )
  }
  const loaded = load()
    .then(({ value, size }) => {
      memory.set(key, value, { size })
      return value
    })
    .finally(() => loading.delete(key))
  loading.set(key, loaded)
  return loaded
}
