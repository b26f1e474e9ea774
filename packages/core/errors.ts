/** Every error code, and whether a retry of the same call may succeed. */
export const RETRYABLE_BY_CODE = {
  invalid_request: false,
  invalid_setting: false,
  unauthorized: false,
  forbidden: false,
  not_found: false,
  empty_file: false,
  damaged_file: false,
  unsupported_file: false,
  password_required: false,
  wrong_password: false,
  hash_mismatch: false,
  too_large: false,
  not_ready: true,
  rate_limited: true,
  busy: true,
  timeout: true,
  store_unavailable: true,
  encoders_unavailable: true,
  server_unreachable: true,
  download_failed: true,
  model_missing: false,
  internal: true,
} as const

export type ErrorCode = keyof typeof RETRYABLE_BY_CODE
export type ErrorBody = { code: ErrorCode; message: string; retryable: boolean }

/** An error whose message is one line for the user, naming the cause. */
export class PinpageError extends Error {
  override readonly name = 'PinpageError'
  readonly code: ErrorCode
  readonly retryable: boolean

  constructor(code: ErrorCode, message: string, options: { cause?: unknown; retryable?: boolean } = {}) {
    super(message, options)
    this.code = code
    this.retryable = options.retryable ?? RETRYABLE_BY_CODE[code]
  }
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function toErrorBody(error: unknown): ErrorBody {
  const { code, message, retryable } =
    error instanceof PinpageError ? error : new PinpageError('internal', getErrorMessage(error))
  return { code, message, retryable }
}
