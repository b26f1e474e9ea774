import { pickBy } from 'es-toolkit'
import type { z } from 'zod'
import { PinpageError } from '../core/errors.ts'
import type { ServiceSettings } from '../service/settings.ts'
import type { BodyRule } from './admission.ts'
import type { RequestContext } from './context.ts'
import { parseFileForm } from './multipart.ts'
import { MAX_NAME_LENGTH } from './schemas.ts'

const FORM_OVERHEAD_BYTES = 64_000

export function parseInput<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const { data, error } = schema.safeParse(input, { reportInput: true })
  if (!error) return data
  const issue = error.issues[0]!
  const subject = issue.path.length > 0 ? `"${issue.path.join('.')}"` : 'The request'
  const missing = issue.code === 'invalid_type' && issue.input === undefined
  const message = missing ? `${subject} is missing.` : `${subject} is not valid. ${issue.message.slice(0, 200)}.`
  throw new PinpageError('invalid_request', message)
}

/** Ignores Content-Type, since `curl -d` labels JSON as a form. */
export async function readJsonBody<Value>(
  context: RequestContext,
  schema: z.ZodType<Value>,
  hint = '',
): Promise<Value> {
  const json: unknown = await context.req.json().catch((error: unknown) => {
    rethrowTransferError(error)
    throw new PinpageError('invalid_request', `The request's body isn't JSON. ${hint}`.trim())
  })
  return parseInput(schema, json)
}

/** A body that arrives too slowly fails with a `PinpageError`. Any other error is the parser's. */
function rethrowTransferError(error: unknown): undefined {
  if (error instanceof PinpageError) throw error
}

export function isMultipart(context: RequestContext): boolean {
  return /^multipart\/form-data/i.test(context.req.header('content-type') ?? '')
}

/** Parses a form with one file. An empty field is treated as absent, since browsers send blank inputs. */
export async function readFileForm<Form extends { file: File; name?: string }>(
  context: RequestContext,
  schema: z.ZodType<Form>,
): Promise<Omit<Form, 'file'> & { bytes: Uint8Array }> {
  const parsed = isMultipart(context) ? await parseFileForm(context.req.raw).catch(rethrowTransferError) : undefined
  if (!parsed) throw new PinpageError('invalid_request', "The request's body isn't multipart/form-data.")
  const { form, fileBytes } = parsed
  const repeated = ['file', 'question'].find((field) => form.getAll(field).length > 1)
  if (repeated) {
    const hint = repeated === 'file' ? 'Send one a call.' : 'Repeat "questions" instead.'
    throw new PinpageError('invalid_request', `The form has more than one "${repeated}". ${hint}`)
  }
  if (typeof form.get('file') === 'string') {
    throw new PinpageError('invalid_request', '"file" is text and not a file. With curl, write -F file=@PATH.')
  }
  const fields = pickBy(Object.fromEntries(form), (value) => value !== '')
  const questions = form.getAll('questions').filter((value) => value !== '')
  const { file, ...rest } = parseInput(schema, { ...fields, ...(questions.length > 0 && { questions }) })
  const { settings } = context.var.service
  if (fileBytes!.length > getDirectUploadBytes(settings))
    throw new PinpageError('too_large', getUploadRule(settings).tooLargeMessage!)
  const name = rest.name ?? (file.name.slice(0, MAX_NAME_LENGTH) || undefined)
  return { ...rest, name, bytes: fileBytes! }
}

export function getDirectUploadBytes({ uploadMegabytes }: ServiceSettings): number {
  return Math.floor(uploadMegabytes * 1e6)
}

export function getUploadRule(settings: ServiceSettings): BodyRule {
  return {
    maxBytes: getDirectUploadBytes(settings) + FORM_OVERHEAD_BYTES,
    tooLargeMessage: `The limit for a direct upload is ${settings.uploadMegabytes} MB. A larger file needs a presigned upload.`,
    addsFile: true,
  }
}
