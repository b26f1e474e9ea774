import {
  InvokeEndpointCommand,
  type ModelError,
  SageMakerRuntimeClient,
  type SageMakerRuntimeClientConfig,
} from '@aws-sdk/client-sagemaker-runtime'
import { attempt } from 'es-toolkit'
import { getErrorMessage, PinpageError } from '../core/errors.ts'
import type { Encoders } from '../core/ports/encoders.ts'
import { PAYLOAD_TYPE } from '../remote/payload.ts'
import { createRemoteEncoders } from '../remote/remote-encoders.ts'
import { errorBodySchema } from '../service/document-info.ts'
import { getErrorMetadata, REQUEST_TIMEOUTS, wrapAwsError } from './errors.ts'
import { callWithRetries, type ErrorKind, type RetryOptions } from './retry.ts'

/** The encoders behind a SageMaker endpoint, or behind `pinpage endpoint`. SageMaker ends a call after 60 seconds. */
export function createSageMakerEncoders(
  endpointName: string,
  { timeoutMs = 65_000, maxRetryTimeMs = 120_000, ...config }: RetryOptions & SageMakerRuntimeClientConfig = {},
): Encoders {
  // The SDK's own retries end within a second, and never repeat a call that the container rejected as busy.
  const requestHandler = { connectionTimeout: REQUEST_TIMEOUTS.connectionTimeout }
  const client = new SageMakerRuntimeClient({ maxAttempts: 1, cacheEndpoints: true, requestHandler, ...config })
  const subject = `The endpoint ${endpointName}`

  return createRemoteEncoders(async (Body, options) => {
    const input = { EndpointName: endpointName, ContentType: PAYLOAD_TYPE, Accept: PAYLOAD_TYPE, Body }
    const invoke = async (abortSignal: AbortSignal): Promise<Uint8Array> =>
      (await client.send(new InvokeEndpointCommand(input), { abortSignal })).Body ?? new Uint8Array()
    return callWithRetries(invoke, classifyError, { timeoutMs, maxRetryTimeMs, signal: options?.signal }).catch(
      (cause: unknown) => {
        const state = getEndpointState(cause)
        throw (
          getContainerError(cause) ??
          (state
            ? new PinpageError('encoders_unavailable', `${subject} ${state}.`, { cause })
            : wrapAwsError('encoders_unavailable', subject, cause))
        )
      },
    )
  })
}

/** SageMaker wraps any error from the container in a 424 that contains the container's response body. */
function getContainerError(error: unknown): PinpageError | undefined {
  const [, body] = attempt(() => errorBodySchema.parse(JSON.parse((error as ModelError).OriginalMessage ?? '')))
  return body ? new PinpageError(body.code, body.message, { retryable: body.retryable }) : undefined
}

function getEndpointState(error: unknown): 'is still starting' | "doesn't exist in this region" | undefined {
  const { name } = getErrorMetadata(error)
  if (name === 'ModelNotReadyException') return 'is still starting'
  if (name !== 'ValidationError') return undefined
  if (/no capacity/i.test(getErrorMessage(error))) return 'is still starting'
  return /not found/i.test(getErrorMessage(error)) ? "doesn't exist in this region" : undefined
}

function classifyError(error: unknown): ErrorKind {
  const containerError = getContainerError(error)
  if (containerError) return containerError.code === 'busy' ? 'busy' : 'permanent'
  const { name, status } = getErrorMetadata(error)
  const busy = name === 'ThrottlingException' || status === 429 || status === 503
  if (busy || getEndpointState(error) === 'is still starting') return 'busy'
  return name === 'ModelError' || !status || status < 300 || status >= 500 ? 'transient' : 'permanent'
}
