import { compact } from 'es-toolkit'
import pRetry from 'p-retry'
import { getErrorMetadata } from './errors.ts'

export type RetryOptions = {
  /** The timeout of one attempt. */
  timeoutMs?: number
  /** How long to retry while the service is busy or starting. */
  maxRetryTimeMs?: number
}

/** `busy` is retried until `maxRetryTimeMs`, `transient` twice, and `permanent` never. */
export type ErrorKind = 'busy' | 'transient' | 'permanent'

const MAX_TRANSIENT_RETRIES = 2

export async function callWithRetries<Result>(
  attempt: (signal: AbortSignal) => Promise<Result>,
  classify: (error: unknown) => ErrorKind,
  { timeoutMs, maxRetryTimeMs, signal }: Required<RetryOptions> & { signal?: AbortSignal },
): Promise<Result> {
  let transientErrorCount = 0
  return pRetry(() => runWithTimeout(attempt, timeoutMs, signal), {
    signal,
    retries: Number.POSITIVE_INFINITY,
    minTimeout: 100,
    maxTimeout: 10_000,
    maxRetryTime: maxRetryTimeMs,
    randomize: true,
    shouldRetry({ error }) {
      // The SDK has corrected its clock from the error response, and relies on a retry that is disabled here.
      const kind = getErrorMetadata(error).clockSkewCorrected ? 'transient' : classify(error)
      return kind === 'busy' || (kind === 'transient' && ++transientErrorCount <= MAX_TRANSIENT_RETRIES)
    },
  })
}

/** A signal also aborts a response that stalls mid-body, which the SDK's `requestTimeout` doesn't. */
async function runWithTimeout<Result>(
  attempt: (signal: AbortSignal) => Promise<Result>,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<Result> {
  const combined = AbortSignal.any(compact([AbortSignal.timeout(timeoutMs), signal]))
  return attempt(combined).catch((error: unknown) => Promise.reject(combined.reason ?? error))
}
