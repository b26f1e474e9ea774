import pLimit from 'p-limit'
import { ApiError, type Client, type DocumentInfo } from '../api/client/index.ts'
import { hashFile } from '../api/client/upload.ts'
import type { DocumentEntry } from './document-entry.ts'
import { showErrorToast } from './dom.ts'
import { isPasswordError } from './errors.ts'
import { deleteCorrections } from './grid/storage.ts'
import { callApi } from './session.ts'
import { trackDocument } from './track-document.ts'

export type DocumentStore = {
  /** Newest first. */
  entries: DocumentEntry[]
  add(file: File): DocumentEntry
  /** Fetches a document that isn't listed yet. Rejects with `not_found` if it doesn't exist. */
  fetchEntry(id: string): Promise<DocumentEntry>
  /** Cancels the upload, if any, and deletes the document from the server. */
  remove(entry: DocumentEntry): Promise<void>
  /** Removes the entry from the list only. */
  discard(entry: DocumentEntry): void
  /** Resolves to true if the server has more documents. */
  loadMore(): Promise<boolean>
}

type Listeners = {
  onChange(entry?: DocumentEntry): void
  onMerge(duplicate: DocumentEntry, existing: DocumentEntry): void
}

const LIST_BATCH_SIZE = 300

export function createDocumentStore({ onChange, onMerge }: Listeners): DocumentStore {
  const entries: DocumentEntry[] = []
  /** By id. A list response that was already in flight must not restore these documents. */
  const deletions = new Map<string, Promise<void>>()
  // Hashing holds a whole file in memory.
  const limitHashing = pLimit(1)
  let listing: AsyncIterator<DocumentInfo> | undefined

  const findEntry = (id: string): DocumentEntry | undefined => entries.find((entry) => entry.id === id)
  const startTracking = (entry: DocumentEntry, file?: File): void => trackDocument(entry, () => onChange(entry), file)
  const deleteDocument = (id: string): Promise<void> => callApi((client) => client.deleteDocument(id))

  function createEntry(name: string, info?: DocumentInfo): DocumentEntry {
    const entry: DocumentEntry = {
      name,
      info,
      id: info?.id,
      error: info?.error && new ApiError(info.error),
      settled: Promise.resolve(),
      controller: new AbortController(),
      onPasswordChange() {
        if (entry.password && isPasswordError(entry.error)) entry.retry?.()
        onChange(entry)
      },
    }
    return entry
  }

  function discard(entry: DocumentEntry): void {
    entry.controller.abort()
    if (entries.includes(entry)) entries.splice(entries.indexOf(entry), 1)
    onChange()
  }

  function insertEntry(info: DocumentInfo): DocumentEntry {
    const existing = findEntry(info.id)
    if (existing) return existing
    const entry = createEntry(info.name ?? `Document ${info.id.slice(0, 8)}`, info)
    const olderIndex = entries.findIndex((other) => other.info && other.info.createdAt < info.createdAt)
    entries.splice(olderIndex < 0 ? entries.length : olderIndex, 0, entry)
    if (isPasswordError(entry.error)) entry.retry = () => startTracking(entry)
    else if (info.status === 'indexing') startTracking(entry)
    return entry
  }

  async function uploadFile(entry: DocumentEntry, file: File): Promise<void> {
    const id = await limitHashing(hashFile, file)
    await deletions.get(id)
    if (entry.controller.signal.aborted) return
    deletions.delete(id)
    const existing = findEntry(id)
    if (existing) {
      entry.replacement = existing
      onMerge(entry, existing)
      discard(entry)
    } else entry.id = id
    const target = existing ?? entry
    // A duplicate is sent too, since that restarts a failed document and restores one that was deleted elsewhere.
    if (!target.isTracking) startTracking(target, file)
    await target.settled
  }

  async function remove(entry: DocumentEntry): Promise<void> {
    const { id } = entry
    if (!id) return discard(entry)
    const wasTracking = entry.isTracking
    // The entry stays if this fails.
    await deleteDocument(id)
    deleteCorrections(id)
    discard(entry)
    // An upload in flight can reach the server after the first DELETE.
    const deletion = wasTracking ? entry.settled.then(() => deleteDocument(id)) : Promise.resolve()
    deletions.set(id, deletion.catch(showErrorToast))
  }

  async function loadBatch(client: Client): Promise<boolean> {
    // An iterator that throws is closed, so it is saved only after the batch succeeds.
    const iterator = listing ?? client.listDocuments()[Symbol.asyncIterator]()
    listing = undefined
    for (let count = 0; count < LIST_BATCH_SIZE; count++) {
      const next = await iterator.next()
      if (next.done) return false
      if (!deletions.has(next.value.id)) insertEntry(next.value)
    }
    listing = iterator
    return true
  }

  return {
    entries,
    remove,
    discard,
    add(file) {
      const entry = createEntry(file.name)
      entries.unshift(entry)
      entry.settled = uploadFile(entry, file).catch((error: Error) => {
        entry.error = error
        onChange(entry)
      })
      onChange(entry)
      return entry
    },
    fetchEntry: async (id) => insertEntry(await callApi((client) => client.getDocument(id))),
    loadMore: () => callApi(loadBatch).finally(onChange),
  }
}
