import { InvokeCommand, LambdaClient, type LambdaClientConfig } from '@aws-sdk/client-lambda'
import { decodeJson, encodeJson } from '../core/bytes.ts'
import { type ErrorCode, PinpageError } from '../core/errors.ts'
import type { Transport } from '../remote/calls.ts'
import type { CallEvent, CallReply } from './call-handler.ts'
import { getErrorMetadata, REQUEST_TIMEOUTS, wrapAwsError } from './errors.ts'
import { callWithRetries, type ErrorKind, type RetryOptions } from './retry.ts'

type LambdaTarget = { name: string; subject: string; errorCode: ErrorCode }

// A new function, or an image function that has been idle for weeks, rejects invocations until it is active.
const NOT_READY_ERROR_NAMES = [
  'ResourceConflictException',
  'ResourceNotReadyException',
  'CodeArtifactUserPendingException',
  'CodeArtifactUserDeletedException',
]

/** Invokes a function that uses `createCallHandler`. Lambda neither queues nor logs a synchronous invocation's payload. */
export function createLambdaTransport(
  { name, subject, errorCode }: LambdaTarget,
  { timeoutMs = 300_000, maxRetryTimeMs = 120_000, ...config }: RetryOptions & LambdaClientConfig = {},
): Transport {
  const requestHandler = { connectionTimeout: REQUEST_TIMEOUTS.connectionTimeout }
  const client = new LambdaClient({ maxAttempts: 1, cacheEndpoints: true, requestHandler, ...config })

  return async (request, options) => {
    const Payload = encodeJson({ payload: request.toBase64() } satisfies CallEvent)
    const output = await callWithRetries(
      (abortSignal) => client.send(new InvokeCommand({ FunctionName: name, Payload }), { abortSignal }),
      classifyError,
      { timeoutMs, maxRetryTimeMs, signal: options?.signal },
    ).catch((error: unknown) => Promise.reject(wrapAwsError(errorCode, subject, error)))
    // Lambda returns 200 even if the function crashed or timed out.
    if (output.FunctionError) throw new PinpageError(errorCode, `${subject} crashed or timed out.`)
    const reply = decodeJson(output.Payload!) as CallReply
    if ('payload' in reply) return Uint8Array.fromBase64(reply.payload)
    throw new PinpageError(reply.error.code, reply.error.message, { retryable: reply.error.retryable })
  }
}

function classifyError(error: unknown): ErrorKind {
  const { name, status } = getErrorMetadata(error)
  if (status === 429 || NOT_READY_ERROR_NAMES.includes(name ?? '')) return 'busy'
  return !status || status < 300 || status >= 500 ? 'transient' : 'permanent'
}
