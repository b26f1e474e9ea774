import { z } from 'zod'
import { resultLimitSchema } from '../core/collections/search-result.ts'
import { PinpageError } from '../core/errors.ts'
import { checkQuestion } from '../core/text/question.ts'

export const signalSchema = z
  .custom<AbortSignal>(
    (value) => typeof (value as AbortSignal | null)?.throwIfAborted === 'function',
    'Expected an AbortSignal',
  )
  .optional()

const searchSchema = z.object({ query: z.string(), limit: resultLimitSchema.optional(), signal: signalSchema })

export function checkSearch(query: string, options?: object): void {
  checkQuestion(parseOptions(searchSchema, { ...options, query }).query)
}

/** JavaScript callers have no compile-time type checks. */
export function parseOptions<Options>(schema: z.ZodType<Options>, options: unknown): Options {
  const { data, error } = schema.safeParse(options)
  if (!error) return data
  const { path, message } = error.issues[0]!
  throw new PinpageError('invalid_request', `"${path.join('.')}" is not valid. ${message}.`)
}
