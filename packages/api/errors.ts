import { type ErrorBody, PinpageError, toErrorBody } from '../core/errors.ts'
import { HTTP_STATUS_BY_CODE } from '../remote/http-status.ts'
import { getErrorLogFields } from '../service/log.ts'
import type { RequestContext } from './context.ts'
import type { ApiErrorBody } from './schemas.ts'

/** An error with a value for the Retry-After header. */
export class RetryAfterError extends PinpageError {
  readonly seconds: number

  constructor(code: 'rate_limited' | 'busy', message: string, seconds: number) {
    super(code, message)
    this.seconds = seconds
  }
}

/** Records `error` for the request log, and sets its response headers. */
export function recordError(error: unknown, context: RequestContext): ErrorBody {
  const body = toErrorBody(error)
  context.set('errorFields', getErrorLogFields(error))
  if (body.retryable) context.header('retry-after', String(error instanceof RetryAfterError ? error.seconds : 1))
  if (body.code === 'unauthorized') context.header('www-authenticate', 'Bearer')
  return body
}

export function createErrorResponse(error: unknown, context: RequestContext, status?: 405): Response {
  const body: ApiErrorBody = { ...recordError(error, context), requestId: context.var.requestId }
  return context.json(body, status ?? HTTP_STATUS_BY_CODE[body.code])
}
