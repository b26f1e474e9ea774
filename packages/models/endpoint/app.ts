import { type Context, Hono } from 'hono'
import { concatBytes } from '../../core/bytes.ts'
import { type ErrorBody, PinpageError, toErrorBody } from '../../core/errors.ts'
import type { Encoders } from '../../core/ports/encoders.ts'
import { handleCall, parseCall } from '../../remote/calls.ts'
import { BATCH_LIMITS, encoderProtocol } from '../../remote/encoder-protocol.ts'
import { HTTP_STATUS_BY_CODE } from '../../remote/http-status.ts'
import { checkPayloadSize, PAYLOAD_TYPE } from '../../remote/payload.ts'
import { createBusyError, createCallQueue, type QueueLimits } from './call-queue.ts'

export type CallRecord = { method?: string; bytes: number; ms: number; error?: string }
export type EndpointOptions = { limits?: QueueLimits; isReady?: () => boolean; onCall?: (record: CallRecord) => void }

// SageMaker's timeout is 60 seconds, most of which is reserved for the run.
const LIMITS: QueueLimits = { running: 2, waiting: 32, timeoutMs: 20_000 }

/** Serves the encoders by SageMaker's container protocol, and by SageMaker's runtime API for the SDK. */
export function createEndpointApp(
  encoders: Encoders,
  { limits = LIMITS, isReady, onCall }: EndpointOptions = {},
): Hono {
  // Short text calls don't queue behind page encoding or generation.
  const queues = { text: createCallQueue(limits), pages: createCallQueue(limits) }
  // Request bodies that are still being received also use memory.
  const maxInFlight = 3 * (limits.running + limits.waiting)
  let inFlightCount = 0

  async function handleRequest(request: Request, record: CallRecord): Promise<Uint8Array<ArrayBuffer>> {
    if (inFlightCount > maxInFlight) throw createBusyError()
    // A browser can't send this content type cross-origin without a preflight request.
    if (request.headers.get('content-type')?.toLowerCase() !== PAYLOAD_TYPE) {
      throw new PinpageError('unsupported_file', `The content type must be ${PAYLOAD_TYPE}.`)
    }
    const body = await readBody(request)
    record.bytes = body.length
    const call = parseCall(encoderProtocol, body)
    record.method = call.method
    const runCall = (): Promise<Uint8Array<ArrayBuffer>> =>
      handleCall<typeof encoderProtocol>(encoders, call, { signal: request.signal })
    if (call.method === 'describe') return runCall()
    return queues[call.method in BATCH_LIMITS ? 'text' : 'pages'](runCall, request.signal)
  }

  async function handleInvocation(
    c: Context,
    sendError: (c: Context, error: ErrorBody) => Response,
  ): Promise<Response> {
    const started = performance.now()
    const record: CallRecord = { bytes: 0, ms: 0 }
    inFlightCount++
    try {
      return c.body(await handleRequest(c.req.raw, record), 200, { 'content-type': PAYLOAD_TYPE })
    } catch (thrown) {
      const error = toErrorBody(thrown)
      record.error = error.code
      return sendError(c, error)
    } finally {
      inFlightCount--
      onCall?.({ ...record, ms: Math.round(performance.now() - started) })
    }
  }

  return new Hono()
    .on(['GET', 'POST'], '/ping', (c) => c.body(null, isReady?.() === false ? 503 : 200))
    .post('/invocations', (c) => handleInvocation(c, sendContainerError))
    .post('/endpoints/:name/invocations', (c) => handleInvocation(c, sendSageMakerError))
}

async function readBody(request: Request): Promise<Uint8Array> {
  const declared = request.headers.get('content-length')
  if (declared) {
    checkPayloadSize(Number(declared))
    return new Uint8Array(await request.arrayBuffer())
  }
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of request.body ?? []) {
    size += chunk.length
    checkPayloadSize(size)
    chunks.push(chunk)
  }
  return concatBytes(chunks)
}

function sendContainerError(c: Context, error: ErrorBody): Response {
  if (error.code === 'busy') c.header('retry-after', '1')
  return c.json(error, HTTP_STATUS_BY_CODE[error.code])
}

function sendSageMakerError(c: Context, error: ErrorBody): Response {
  const body = {
    Message: error.message,
    OriginalStatusCode: HTTP_STATUS_BY_CODE[error.code],
    OriginalMessage: JSON.stringify(error),
  }
  return c.json(body, 424, { 'x-amzn-errortype': 'ModelError' })
}
