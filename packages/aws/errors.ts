import { type ErrorCode, getErrorMessage, PinpageError } from '../core/errors.ts'

/** For short requests. `socketTimeout` limits inactivity, not the duration of a transfer. */
export const REQUEST_TIMEOUTS = { connectionTimeout: 5_000, socketTimeout: 15_000 }

type Metadata = { httpStatusCode?: number; attempts?: number; clockSkewCorrected?: boolean }
type SdkError = Partial<Error> & {
  code?: unknown
  $metadata?: Metadata
  $response?: { headers: Record<string, string> }
}

export function getErrorMetadata(error: unknown): Metadata & { name?: string; status?: number } {
  const { name, $metadata } = error as SdkError
  return { ...$metadata, name, status: $metadata?.httpStatusCode }
}

/** Wraps an SDK error. The service's message stays in `cause`, since it can name accounts and roles. */
export function wrapAwsError(code: ErrorCode, subject: string, error: unknown): PinpageError {
  if (error instanceof PinpageError) return error
  const { name, status } = getErrorMetadata(error)
  const options = { cause: error }
  if (getErrorMessage(error) === 'Region is missing') {
    return new PinpageError('invalid_setting', `${subject} needs a region. Set AWS_REGION.`, options)
  }
  if (name === 'CredentialsProviderError') {
    return new PinpageError(code, `${subject} needs AWS credentials, and none were found.`, options)
  }
  const region = (error as SdkError).$response?.headers['x-amz-bucket-region']
  if (status === 301 && region) {
    return new PinpageError('invalid_setting', `${subject} is in the region ${region}. Set AWS_REGION to it.`, options)
  }
  if (status && status >= 300) return new PinpageError(code, `${subject} returned ${status} (${name}).`, options)
  // The SDK also reports a reset connection as TimeoutError, so the system error code takes precedence.
  const { code: systemCode } = error as SdkError
  const reason =
    typeof systemCode === 'string' ? systemCode : name === 'TimeoutError' ? 'timed out' : getErrorMessage(error)
  return new PinpageError(code, `${subject} didn't respond (${reason}).`, options)
}
