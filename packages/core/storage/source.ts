// Storing, verifying and repairing a document's source.

import { finishInterruptedDeletion, type TenantStore } from './documents.ts'
import { getSourceKey } from './keys.ts'

const CHUNK_BYTES = 8_000_000

/** An interrupted deletion is finished first; otherwise the sweep would finish it, and delete the new source. */
export async function putSource(id: string, bytes: Uint8Array, tenantStore: TenantStore): Promise<void> {
  await finishInterruptedDeletion(id, tenantStore)
  await tenantStore.store.put(getSourceKey(tenantStore.tenant, id), bytes)
}

/** Stores `bytes` again if the stored source is missing or differs from them. */
export async function repairSource(id: string, bytes: Uint8Array, tenantStore: TenantStore): Promise<void> {
  let offset = 0
  for await (const chunk of readSourceChunks(id, tenantStore)) {
    if (!matchesAt(chunk, bytes, offset)) return putSource(id, bytes, tenantStore)
    offset += chunk.length
  }
  if (offset !== bytes.length) await putSource(id, bytes, tenantStore)
}

/** Whether the source is missing or doesn't hash to `id`. False if hashing doesn't finish by `expiresAt`. */
export async function isSourceDamaged(id: string, tenantStore: TenantStore, expiresAt: number): Promise<boolean> {
  // Web Crypto has no incremental hash.
  const hash = (await import('@noble/hashes/sha2.js')).sha256.create()
  for await (const chunk of readSourceChunks(id, tenantStore)) {
    if (chunk.length === CHUNK_BYTES && Date.now() > expiresAt) return false
    hash.update(chunk)
  }
  return hash.digest().toHex() !== id
}

async function* readSourceChunks(id: string, { store, tenant }: TenantStore): AsyncGenerator<Uint8Array> {
  for (let offset = 0; ; offset += CHUNK_BYTES) {
    const chunk = (await store.get(getSourceKey(tenant, id), { offset, length: CHUNK_BYTES }))?.bytes
    if (chunk) yield chunk
    if (chunk?.length !== CHUNK_BYTES) return
  }
}

function matchesAt(chunk: Uint8Array, bytes: Uint8Array, offset: number): boolean {
  // `every` is several times slower.
  for (let index = 0; index < chunk.length; index++) if (chunk[index] !== bytes[offset + index]) return false
  return true
}
