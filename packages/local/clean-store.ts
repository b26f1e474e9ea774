import pLimit from 'p-limit'
import { KEYLESS_TENANT, LOCAL_TENANT } from '../core/engine.ts'
import { listDocumentObjects } from '../core/storage/documents.ts'
import { getDocumentsPrefix } from '../core/storage/keys.ts'
import { type CleanupAdapters, cleanDocument, isOlderThan } from '../service/cleanup.ts'
import { findEntry } from '../service/objects.ts'

/** The tenants that need no key: those of the command line and of a server without keys. */
export const OWN_TENANTS = [LOCAL_TENANT, KEYLESS_TENANT]

const MARKER_KEY = '_cleaned'
// A smaller store takes a few milliseconds, so it is cleaned on every start.
const MIN_DOCUMENTS_FOR_MARKER = 20
const CLEAN_CONCURRENCY = 16

/** Does the work of the server's sweep for the command line and the library: in a large store, once a day. */
export async function cleanStoreIfDue(adapters: CleanupAdapters): Promise<void> {
  const { store } = adapters
  const marker = await findEntry(store, MARKER_KEY)
  if (marker && !isOlderThan(marker, 1)) return
  if ((await cleanTenants(OWN_TENANTS, adapters)) >= MIN_DOCUMENTS_FOR_MARKER)
    await store.put(MARKER_KEY, new Uint8Array())
}

/** Returns the number of documents. */
export async function cleanTenants(tenants: readonly string[], adapters: CleanupAdapters): Promise<number> {
  const { store } = adapters
  const listings = tenants.map((tenant) => Array.fromAsync(listDocumentObjects(store, getDocumentsPrefix(tenant))))
  const documents = (await Promise.all(listings)).flat()
  await pLimit(CLEAN_CONCURRENCY).map(documents, (objects) => cleanDocument(objects, adapters))
  return documents.length
}
