import { deleteDocument } from '../core/storage/documents.ts'
import { removeFromCollections } from './collection-members.ts'
import { findEntry } from './objects.ts'
import { getUploadKey } from './prefixes.ts'
import { getRunKey } from './run.ts'
import { notifyWaiters } from './waiting.ts'

/** Deletes a document and its unconfirmed upload. Returns whether either existed. */
export async function removeDocument(id: string, engine: Parameters<typeof deleteDocument>[1]): Promise<boolean> {
  const { store, tenant } = engine
  const uploadKey = getUploadKey(tenant, id)
  const hadUpload = (await findEntry(store, uploadKey)) !== undefined
  // Deleting the run makes its pending jobs no-ops.
  const onMarked = (): Promise<unknown> =>
    Promise.all([store.delete(getRunKey(tenant, id)), store.delete(uploadKey), removeFromCollections(id, engine)])
  const existed = await deleteDocument(id, engine, { onMarked })
  notifyWaiters(id, engine)
  return existed || hadUpload
}
