import pLimit from 'p-limit'
import pRetry from 'p-retry'
import type { Client, DocumentInfo } from '../api/client/index.ts'
import { type DocumentEntry, isReady } from './document-entry.ts'
import { showErrorToast } from './dom.ts'
import { isPasswordError, isRequestError, isRetryable, isTransientError } from './errors.ts'
import { callApi } from './session.ts'

const MAX_RETRY_DELAY_MS = 10_000

// Browsers open six HTTP/1.1 connections to a host, and questions and page images need some.
const limit = pLimit(3)

/** Uploads `file`, if given, and polls until the document is ready or has failed. Sets `entry.settled`. */
export function trackDocument(entry: DocumentEntry, onChange: () => void, file?: File): void {
  const { signal } = entry.controller
  let isUploaded = !file

  function onProgress(info: DocumentInfo): void {
    isUploaded = true
    Object.assign(entry, { info, transientError: undefined })
    onChange()
  }

  async function sendRequest(client: Client): Promise<DocumentInfo> {
    const options = { password: entry.password, signal, onProgress }
    if (isUploaded) return client.waitUntilReady(entry.id!, options)
    // `fetch` reports a file that was moved or modified as a network error, which would be retried forever.
    await file!.slice(0, 1).arrayBuffer()
    return client.upload(file!, { ...options, sha256: entry.id })
  }

  async function pollWithRetry(): Promise<void> {
    try {
      await pRetry(() => limit(() => callApi(sendRequest, entry)), {
        retries: Number.POSITIVE_INFINITY,
        maxTimeout: MAX_RETRY_DELAY_MS,
        signal,
        shouldRetry({ error }) {
          if (!isTransientError(error)) return false
          entry.transientError = error
          onChange()
          return true
        },
      })
    } catch (error) {
      // A failed duplicate upload leaves the existing document usable.
      if (isReady(entry)) return isPasswordError(error) || signal.aborted ? undefined : showErrorToast(error)
      entry.error = error as Error
      // Only an upload restarts a failed document.
      if (isPasswordError(error) || (isRetryable(error) && (file || isRequestError(error)))) {
        entry.retry = () => trackDocument(entry, onChange, file)
      }
    } finally {
      Object.assign(entry, { isTracking: false, transientError: undefined })
      onChange()
    }
  }

  Object.assign(entry, { isTracking: true, error: undefined, retry: undefined })
  entry.settled = pollWithRetry()
  onChange()
}
