import type { PathLike } from 'node:fs'
import { rename } from 'node:fs/promises'
import pRetry from 'p-retry'

// On Windows, a rename fails with one of these while a virus scanner or an indexer has the file open.
const LOCKED_FILE_CODES = ['EPERM', 'EBUSY']

export function renameWithRetries(source: PathLike, destination: PathLike): Promise<void> {
  return pRetry(() => rename(source, destination), {
    retries: Infinity,
    minTimeout: 20,
    maxTimeout: 1000,
    // Scanning a file of several gigabytes takes tens of seconds.
    maxRetryTime: 60_000,
    shouldRetry: ({ error }) => LOCKED_FILE_CODES.includes((error as NodeJS.ErrnoException).code ?? ''),
  })
}
