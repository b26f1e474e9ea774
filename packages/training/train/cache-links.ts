// A training cache is keyed by model input, so its entries don't identify their documents. Each document therefore
// links to the cache directories that it contributed to, and deleting the document empties them.

import { glob, rm } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { encodeUtf8, sha256Hex } from '../../core/bytes.ts'
import { getErrorMessage, PinpageError } from '../../core/errors.ts'
import type { Store } from '../../core/ports/store.ts'
import { putInDocument, type TenantStore } from '../../core/storage/documents.ts'
import { getDocumentPrefix } from '../../core/storage/keys.ts'

export const ENCODER_LOG_NAME = 'encoders.log'

const LINK_KEY = /^[^/]+\/documents\/[0-9a-f]{64}\/training-caches\/[0-9a-f]{64}$/
// `write-file-atomic` appends a number to the name of a file that it is writing.
const CACHE_FILE_PATTERNS = [ENCODER_LOG_NAME, '*.states', '*.states.[0-9]*']

export async function linkTrainingCache(id: string, directory: string, tenantStore: TenantStore): Promise<void> {
  const path = resolve(directory)
  const key = `${getDocumentPrefix(tenantStore.tenant, id)}training-caches/${await sha256Hex(path)}`
  if (!(await tenantStore.store.get(key))) await putInDocument(id, key, encodeUtf8(path), tenantStore)
}

/** A store that empties a training cache before it deletes a link to it. */
export function withTrainingCacheDeletion(store: Store): Store {
  return {
    ...store,
    async delete(key) {
      const link = LINK_KEY.test(key) ? await store.get(key) : undefined
      if (link) await emptyCache(new TextDecoder().decode(link.bytes))
      await store.delete(key)
    },
  }
}

async function emptyCache(directory: string): Promise<void> {
  try {
    for await (const name of glob(CACHE_FILE_PATTERNS, { cwd: directory }))
      await rm(join(directory, name), { force: true })
  } catch (cause) {
    const message = `The training cache in ${directory} can't be deleted: ${getErrorMessage(cause)}`
    throw new PinpageError('store_unavailable', message, { cause })
  }
}
