import { clamp, delay } from 'es-toolkit'
import pRetry from 'p-retry'
import { type ErrorBody, type ErrorCode, getErrorMessage, PinpageError, RETRYABLE_BY_CODE } from '../../core/errors.ts'
import type { ApiErrorBody } from '../schemas.ts'

export type ClientOptions = {
  /** The server's base URL, such as http://127.0.0.1:8080. */
  url: string
  key?: string
  /** The maximum number of retries of a retryable error. 5 by default. */
  retries?: number
  fetch?: typeof fetch
}

export type Transport = {
  /** Sends a request to the API, with the key. */
  call(path: string, init?: RequestInit): Promise<Response>
  json<Body>(path: string, init?: RequestInit): Promise<Body>
  /** Sends a request to a presigned URL, without the key. */
  callPresigned(url: string, init: RequestInit): Promise<Response>
}

/** An error response from the server, or a network error. */
export class ApiError extends PinpageError {
  readonly status?: number
  readonly requestId?: string
  /** From the Retry-After header. */
  readonly retryAfterMs?: number

  constructor(
    body: ErrorBody & { requestId?: string },
    { status, retryAfterMs, cause }: { status?: number; retryAfterMs?: number; cause?: unknown } = {},
  ) {
    super(body.code, body.message, { retryable: body.retryable, cause })
    this.status = status
    this.requestId = body.requestId
    this.retryAfterMs = retryAfterMs
  }
}

const MIN_BACKOFF_MS = 170
const MAX_BACKOFF_MS = 60_000
const REQUEST_TIMEOUT_MS = 120_000
// The server is still processing the request, so these codes don't consume a retry.
const IN_PROGRESS_CODES = ['not_ready', 'timeout']
const IN_PROGRESS_TIMEOUT_MS = 900_000

export function createTransport({
  url,
  key,
  retries = 5,
  fetch: send = (...args) => fetch(...args),
}: ClientOptions): Transport {
  if (!/^https?:\/\/[^/]/i.test(url)) {
    throw new PinpageError(
      'invalid_request',
      `url must be an HTTP URL, such as http://127.0.0.1:8080, received "${url}".`,
    )
  }
  const base = url.replace(/\/+$/, '')
  const authorization: Record<string, string> = key?.trim() ? { authorization: `Bearer ${key.trim()}` } : {}

  /** Throws an `ApiError` unless the status is 2xx. */
  async function sendOnce(requestUrl: string, init: RequestInit): Promise<Response> {
    // A file upload has no timeout.
    const timeout = typeof init.body === 'object' ? undefined : AbortSignal.timeout(REQUEST_TIMEOUT_MS)
    const signal = AbortSignal.any([init.signal, timeout].filter((source) => source != null))
    let response: Response
    try {
      const streamed = await send(requestUrl, { ...init, signal })
      // The body is read here, so that a connection that closes mid-body is retried too.
      const body = await streamed.arrayBuffer()
      response = new Response(body.byteLength > 0 ? body : null, streamed)
    } catch (cause) {
      throw createUnreachableError(requestUrl, cause)
    }
    if (response.ok) return response
    const retryAfterMs = Number(response.headers.get('retry-after')) * 1000 || 0
    throw new ApiError(await parseErrorBody(response), { status: response.status, retryAfterMs })
  }

  function sendWithRetry(requestUrl: string, init: RequestInit): Promise<Response> {
    const signal = init.signal ?? undefined
    const expiresAt = Date.now() + IN_PROGRESS_TIMEOUT_MS
    const isInProgress = (error: Error): boolean =>
      retries > 0 && IN_PROGRESS_CODES.includes((error as ApiError).code) && Date.now() < expiresAt
    return pRetry(() => sendOnce(requestUrl, init), {
      // p-retry's own limit would also stop the polling of a request in progress, so `shouldRetry` applies `retries`.
      retries: Number.POSITIVE_INFINITY,
      minTimeout: MIN_BACKOFF_MS,
      maxTimeout: MAX_BACKOFF_MS,
      randomize: true,
      signal,
      shouldConsumeRetry: ({ error }) => !isInProgress(error),
      async shouldRetry({ error, retriesConsumed }) {
        const { retryable, retryAfterMs = 0 } = error as ApiError
        if (!retryable || (retriesConsumed >= retries && !isInProgress(error))) return false
        // p-retry adds its backoff to this delay, except while polling. It also reports an abort.
        await delay(clamp(retryAfterMs, isInProgress(error) ? MIN_BACKOFF_MS : 0, MAX_BACKOFF_MS), { signal }).catch(
          () => undefined,
        )
        return true
      },
    })
  }

  const call: Transport['call'] = (path, init = {}) =>
    sendWithRetry(base + path, { ...init, headers: { ...authorization, ...init.headers } })

  return {
    call,
    async json(path, init) {
      const response = await call(path, init)
      return response.json().catch(() => {
        const message = `${base} didn't answer as a pinpage server does.`
        throw new ApiError({ code: 'server_unreachable', message, retryable: false }, { status: response.status })
      })
    },
    callPresigned: (requestUrl, init) =>
      sendWithRetry(requestUrl.startsWith('/') ? base + requestUrl : requestUrl, init),
  }
}

export function createJsonRequest(body: object, signal?: AbortSignal): RequestInit {
  return { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body), signal }
}

function createUnreachableError(requestUrl: string, cause: unknown): ApiError {
  const reason = getErrorMessage((cause instanceof Error && cause.cause) || cause)
  const message = `Couldn't reach ${new URL(requestUrl).origin}${reason && `: ${reason}`}.`
  return new ApiError({ code: 'server_unreachable', message, retryable: true }, { cause })
}

/** A response that isn't from the API, such as a CDN's or a bucket's, is classified by its status. */
async function parseErrorBody(response: Response): Promise<ErrorBody> {
  const { status } = response
  const text = await response.clone().text()
  const body = (await response.json().catch(() => undefined)) as Partial<ApiErrorBody> | undefined
  if (body?.code && body.message && typeof body.retryable === 'boolean') return body as ApiErrorBody
  const byStatus: Record<number, ErrorCode> = {
    401: 'unauthorized',
    403: 'forbidden',
    404: 'not_found',
    413: 'too_large',
    429: 'rate_limited',
  }
  const code = byStatus[status] ?? (status >= 500 || status === 408 ? 'server_unreachable' : 'invalid_request')
  const s3Code = /<Code>(\w+)<\/Code>/.exec(text)?.[1]
  const message = `The server answered with status ${status}${s3Code ? ` (${s3Code})` : ''}.`
  return { code, message, retryable: RETRYABLE_BY_CODE[code] }
}
