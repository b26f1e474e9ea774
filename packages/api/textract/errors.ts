import { type ErrorCode, PinpageError } from '../../core/errors.ts'
import type { RequestContext } from '../context.ts'
import { recordError } from '../errors.ts'

/** An error that has a Textract exception type but no pinpage code of its own. */
export class TextractError extends PinpageError {
  readonly type: string

  constructor(type: string, message: string) {
    super('invalid_request', message)
    this.type = type
  }
}

const TYPES: Partial<Record<ErrorCode, string>> = {
  invalid_request: 'InvalidParameterException',
  unauthorized: 'AccessDeniedException',
  forbidden: 'InvalidS3ObjectException',
  not_found: 'InvalidS3ObjectException',
  empty_file: 'BadDocumentException',
  damaged_file: 'BadDocumentException',
  password_required: 'BadDocumentException',
  unsupported_file: 'UnsupportedDocumentException',
  too_large: 'DocumentTooLargeException',
  rate_limited: 'ProvisionedThroughputExceededException',
  busy: 'ThrottlingException',
}

export function createTextractResponse(body: object, context: RequestContext, status: 200 | 400 | 500 = 200): Response {
  const headers = { 'content-type': 'application/x-amz-json-1.1', 'x-amzn-requestid': context.var.requestId }
  return context.body(JSON.stringify(body), status, headers)
}

/** The SDKs decide on retries by status and exception type, so retryable errors map to retryable types. */
export function createTextractErrorResponse(error: unknown, context: RequestContext): Response {
  const { code, message } = recordError(error, context)
  const type = error instanceof TextractError ? error.type : (TYPES[code] ?? 'InternalServerError')
  context.header('x-amzn-errortype', type)
  const status = type === 'InternalServerError' || type === 'ThrottlingException' ? 500 : 400
  return createTextractResponse({ __type: type, Message: message, Code: code }, context, status)
}
