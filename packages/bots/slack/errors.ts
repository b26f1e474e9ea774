import { ErrorCode, type WebAPIPlatformError } from '@slack/web-api'

// Slack reports these with status 200, like permanent errors, so the SDK doesn't retry them.
const TRANSIENT_ERROR_CODES = ['internal_error', 'fatal_error', 'service_unavailable', 'request_timeout', 'ratelimited']

/** Slack's code for an error that a retry would repeat. Undefined for any other error. */
export function getPermanentErrorCode(error: unknown): string | undefined {
  const { code, data } = error as WebAPIPlatformError
  return code === ErrorCode.PlatformError && !TRANSIENT_ERROR_CODES.includes(data.error) ? data.error : undefined
}
