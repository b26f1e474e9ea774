import { readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { unzipSync, zipSync } from 'fflate'
import { decodeJson, encodeJson } from '../../packages/core/bytes.ts'
import type { Store } from '../../packages/core/ports/store.ts'
import { listStoreKeys } from '../../packages/core/testing/store-contract.ts'
import type { SampleMetadata } from './sample-store.ts'

const SNAPSHOT_DIRECTORY = 'test/fixtures/stores'

/** A store's objects by key, and the values needed to read them. */
export type Snapshot = { objects: Record<string, Uint8Array>; metadata: SampleMetadata }

export async function createSnapshot(store: Store, metadata: SampleMetadata): Promise<Snapshot> {
  const objects: Snapshot['objects'] = {}
  for (const key of await listStoreKeys(store)) objects[key] = (await store.get(key))!.bytes
  return { objects, metadata }
}

export async function restoreSnapshot({ objects }: Snapshot, store: Store): Promise<Store> {
  for (const [key, bytes] of Object.entries(objects)) await store.put(key, bytes)
  return store
}

/** A ZIP file, since a store's paths are too long for a checkout on Windows. A snapshot is never overwritten. */
export function saveSnapshot(name: string, { objects, metadata }: Snapshot): Promise<void> {
  return writeFile(
    join(SNAPSHOT_DIRECTORY, `${name}.zip`),
    zipSync({ ...objects, 'facts.json': encodeJson(metadata) }),
    { flag: 'wx' },
  )
}

export async function loadSnapshots(): Promise<Record<string, Snapshot>> {
  const stores: Record<string, Snapshot> = {}
  for (const name of await readdir(SNAPSHOT_DIRECTORY)) {
    const { 'facts.json': metadata, ...objects } = unzipSync(await readFile(join(SNAPSHOT_DIRECTORY, name)))
    stores[name.replace('.zip', '')] = { objects, metadata: decodeJson(metadata!) as SampleMetadata }
  }
  return stores
}
