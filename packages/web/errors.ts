import { ApiError, PinpageError } from '../api/client/index.ts'

const TRANSIENT_CODES = ['store_unavailable', 'busy', 'rate_limited', 'timeout', 'not_ready']

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function hasErrorCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof PinpageError && codes.includes(error.code)
}

export function isPasswordError(error: unknown): boolean {
  return hasErrorCode(error, 'password_required', 'wrong_password')
}

export function isRetryable(error: unknown): boolean {
  return error instanceof PinpageError && error.retryable
}

/** False for the stored error of a failed document, which arrives in a 200 response. */
export function isRequestError(error: unknown): boolean {
  return error instanceof ApiError && (error.status !== undefined || error.code === 'server_unreachable')
}

/** A network failure or an overloaded server, which says nothing about the document. */
export function isTransientError(error: unknown): boolean {
  return isRetryable(error) && isRequestError(error) && hasErrorCode(error, 'server_unreachable', ...TRANSIENT_CODES)
}
