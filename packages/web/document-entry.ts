import type { DocumentInfo } from '../api/client/index.ts'
import { isPasswordError } from './errors.ts'
import type { Lockable } from './password-prompt.ts'

/** The client-side state of a document, from the moment that its file is selected. */
export type DocumentEntry = Lockable & {
  /** Undefined until the file is hashed. */
  id?: string
  /** Undefined until the server has the file. */
  info?: DocumentInfo
  /** The error that ended the upload or the indexing. */
  error?: Error
  /** Set if `error` may clear on another attempt. */
  retry?(): void
  /** The last error of a request that is being retried automatically. */
  transientError?: Error
  /** True from the start of the upload or the polling until `settled` resolves. */
  isTracking?: boolean
  /** The existing entry that this one was merged into, since both have the same id. */
  replacement?: DocumentEntry
  /** Resolves once the document is ready or has failed. */
  settled: Promise<void>
  /** Aborted when the entry is removed. */
  controller: AbortController
}

/** The entry of a view over all documents. It is never listed or uploaded. */
export function createVirtualEntry(name: string): DocumentEntry {
  return { name, settled: Promise.resolve(), controller: new AbortController(), onPasswordChange: () => undefined }
}

export function isReady({ info, error }: DocumentEntry): boolean {
  return !error && info?.status === 'ready'
}

export function needsPassword(entry: DocumentEntry): boolean {
  return isPasswordError(entry.error) || (isReady(entry) && entry.info!.locked && !entry.password)
}

export function formatStatus({ info, error, transientError }: DocumentEntry): string {
  if (isPasswordError(error)) return 'Needs its password'
  if (error) return info ? "Couldn't be read" : "Couldn't be added"
  if (transientError) return 'Reconnecting…'
  if (!info) return 'Uploading…'
  const { status, pageCount, progress, locked } = info
  if (status === 'ready') return `${pageCount} ${pageCount === 1 ? 'page' : 'pages'}${locked ? ' · locked' : ''}`
  return progress.total ? `Indexing ${progress.done} of ${progress.total} pages` : 'Indexing…'
}
