import { z } from 'zod'
import { sha256Hex } from '../core/bytes.ts'
import { PinpageError } from '../core/errors.ts'
import type { Store, StoreEntry } from '../core/ports/store.ts'
import { getDocumentInfo } from './documents.ts'
import { withResultKey } from './inbox-results.ts'
import { findEntry, readJson } from './objects.ts'
import { PREFIXES } from './prefixes.ts'
import type { Service } from './service.ts'

/**
 * Calls `add` for an inbox file, unless its document has been deleted since the file was dropped.
 * A change to questions.txt processes each file in its directory again, and must not restore those documents.
 */
export async function addUnlessDeleted(
  entry: StoreEntry,
  id: string,
  service: Service,
  add: () => Promise<unknown>,
): Promise<void> {
  const { store } = service.engine
  // The stamp of the file without questions, so that the receipt doesn't depend on them.
  const receiptPrefix =
    PREFIXES.inboxReceipts + (await sha256Hex((await sha256Hex(JSON.stringify([entry, null, null]))) + id))
  const receiptKey = `${receiptPrefix}-added`
  const hasReceipt = (await store.get(receiptKey)) !== undefined
  const wasAdded = hasReceipt || (await wasAnswered(entry, id, receiptPrefix, store))
  const isDeleted = wasAdded && !(await getDocumentInfo(id, service))
  if (!isDeleted) await add()
  if (!hasReceipt) await store.put(receiptKey, new Uint8Array())
  if (isDeleted)
    throw new PinpageError('not_found', 'The document has been deleted. Drop the file again to restore it.')
}

/** For a file that an earlier release added: it left a receipt if there were no questions, and otherwise a result. */
async function wasAnswered(entry: StoreEntry, id: string, receiptPrefix: string, store: Store): Promise<boolean> {
  if (await store.get(`${receiptPrefix}-answered`)) return true
  let hasResult = false
  await withResultKey(entry.key, async (key) => {
    const { value } = await readJson(store, key, z.object({ document: z.literal(id) }))
    const result = value && (await findEntry(store, key))
    hasResult = result !== undefined && result.modified > entry.modified
  })
  return hasResult
}
