import { open, rm, stat } from 'node:fs/promises'
import { setGlobalProxyFromEnv } from 'node:http'
import { setTimeout } from 'node:timers/promises'
import { once } from 'es-toolkit'
import pRetry from 'p-retry'
import { getErrorMessage, PinpageError } from '../../core/errors.ts'
import type { SourceFile } from '../catalog.ts'
import { computeSha256 } from './checksum.ts'
import { renameWithRetries } from './rename.ts'

export type Download = {
  url: string
  path: string
  token?: string
  pin?: SourceFile
  onBytes?: (done: number, total: number) => void
}

export type RetryOptions = { maxAttempts: number; initialDelayMs: number; idleTimeoutMs: number }
const DEFAULT_RETRY_OPTIONS: RetryOptions = { maxAttempts: 4, initialDelayMs: 500, idleTimeoutMs: 60_000 }
// The hub counts requests in windows of five minutes.
const MAX_DELAY_MS = 301_000
const HINTS: Record<number, string> = {
  401: 'check HF_TOKEN',
  403: 'check HF_TOKEN',
  429: 'too many requests; the limit is higher with HF_TOKEN',
}

/** Applied in whichever process downloads, so model processes use the proxy too. */
const configureProxy = once((): void => {
  try {
    setGlobalProxyFromEnv()
  } catch {
    // Node's message quotes the URL, which may contain a password.
    throw new PinpageError('invalid_setting', 'HTTPS_PROXY or HTTP_PROXY is not a valid proxy URL')
  }
})

/** Writes the complete, verified file to `job.path` and returns its SHA-256. Resumes an interrupted transfer. */
export async function downloadFile(
  job: Download,
  { maxAttempts, initialDelayMs, idleTimeoutMs }: RetryOptions = DEFAULT_RETRY_OPTIONS,
): Promise<string> {
  configureProxy()
  const partialPath = `${job.path}.partial`
  let [failureCount, maxSize] = [0, 0]
  const attemptDownload = async (): Promise<string> => {
    await transferBytes(job, partialPath, idleTimeoutMs)
    return verifyDownload(job, partialPath)
  }
  const sha256 = await pRetry(attemptDownload, {
    // `maxAttempts` limits only consecutive attempts without progress.
    retries: Infinity,
    minTimeout: initialDelayMs,
    maxTimeout: initialDelayMs * 2 ** (maxAttempts - 2),
    async shouldRetry({ error }) {
      const size = await getFileSize(partialPath)
      if (size > maxSize) [failureCount, maxSize] = [0, size]
      if (!(error instanceof PinpageError && error.retryable) || ++failureCount >= maxAttempts) return false
      if (error.cause instanceof Response) await setTimeout(Math.min(getRetryAfterMs(error.cause) || 0, MAX_DELAY_MS))
      return true
    },
  }).catch(async (error: unknown) => {
    await rm(partialPath, { force: true })
    throw error
  })
  // If this fails, the complete file stays for the next call.
  await renameWithRetries(partialPath, job.path)
  return sha256
}

/** The hub reports the remaining time of its window as `RateLimit: "resolvers";r=0;t=55`, in whole seconds. */
function getRetryAfterMs({ status, headers }: Response): number {
  const remainingSeconds = status === 429 ? /;\s*t=(\d+)/.exec(headers.get('ratelimit') ?? '')?.[1] : undefined
  return 1000 * (remainingSeconds ? Number(remainingSeconds) + 1 : Number(headers.get('retry-after')))
}

async function verifyDownload({ pin }: Download, partial: string): Promise<string> {
  const sha256 = await computeSha256(partial)
  if (pin && sha256 !== pin.sha256) {
    await rm(partial)
    throw new PinpageError('download_failed', 'its bytes do not match the pinned checksum')
  }
  return sha256
}

async function transferBytes(
  { url, token, pin, onBytes }: Download,
  partial: string,
  idleTimeoutMs: number,
): Promise<void> {
  // A resumed download can be verified only against a pinned checksum.
  const resumeOffset = pin ? await getFileSize(partial) : 0
  if (pin && resumeOffset >= pin.size) return
  const controller = new AbortController()
  const timer = globalThis.setTimeout(
    () => controller.abort(new Error('the hub sent no data within the idle timeout')),
    idleTimeoutMs,
  )
  const headers = {
    'accept-encoding': 'identity',
    ...(token && { authorization: `Bearer ${token}` }),
    ...(resumeOffset > 0 && { range: `bytes=${resumeOffset}-` }),
  }
  try {
    const response = await fetch(url, { headers, signal: controller.signal }).catch(throwNetworkError)
    if (!response.ok || !response.body) throw createStatusError(response)
    if (response.headers.get('content-type')?.startsWith('text/html')) {
      throw new PinpageError('download_failed', "the response is an HTML page, such as a network's sign-in page")
    }
    let done = response.status === 206 ? resumeOffset : 0
    const total = pin?.size ?? Number(response.headers.get('content-length'))
    const file = await open(partial, done > 0 ? 'a' : 'w')
    try {
      for await (const batch of coalesceChunks(response.body, () => timer.refresh())) {
        await file.writeFile(batch)
        done += batch.length
        onBytes?.(done, total)
        if (pin && done > pin.size) break
      }
    } finally {
      await file.close()
    }
  } finally {
    clearTimeout(timer)
    controller.abort()
  }
}

/** Network chunks are a few kilobytes each, and one write per chunk would be the bottleneck. */
async function* coalesceChunks(body: ReadableStream<Uint8Array>, onChunk: () => void): AsyncGenerator<Uint8Array> {
  const chunks: Uint8Array[] = []
  let yieldedAt = 0
  try {
    for await (const chunk of body) {
      onChunk()
      if (chunks.push(chunk) < 128 && Date.now() - yieldedAt < 100) continue
      yield Buffer.concat(chunks.splice(0))
      yieldedAt = Date.now()
    }
  } catch (error) {
    throwNetworkError(error as Error)
  }
  if (chunks.length > 0) yield Buffer.concat(chunks)
}

function createStatusError(response: Response): PinpageError {
  const { status } = response
  const retryable = status === 408 || status === 429 || status >= 500
  const hint = HINTS[status] ? ` (${HINTS[status]})` : ''
  const code = retryable ? 'download_failed' : 'model_missing'
  return new PinpageError(code, `the hub answered ${status}${hint}`, { cause: response })
}

function throwNetworkError(error: Error): never {
  // An invalid header's message would quote the token.
  if (error instanceof TypeError && !error.cause) {
    throw new PinpageError('invalid_setting', 'HF_ENDPOINT or HF_TOKEN has characters that HTTP does not allow')
  }
  const cause = (error.cause ?? error) as NodeJS.ErrnoException
  throw new PinpageError('download_failed', getErrorMessage(cause) || String(cause.code), { cause })
}

async function getFileSize(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0
}
