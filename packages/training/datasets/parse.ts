import type { z } from 'zod'
import { PinpageError } from '../../core/errors.ts'

/** Undefined where the text isn't JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** `location` identifies the value in error messages, such as "Line 3 of questions.jsonl". */
export function parseRecord<Output>(schema: z.ZodType<Output>, value: unknown, location: string): Output {
  if (value === undefined) throw new PinpageError('invalid_request', `${location} is not valid JSON.`)
  const parsed = schema.safeParse(value, { reportInput: true })
  if (parsed.success) return parsed.data
  const { code, path, message, input } = parsed.error.issues[0]!
  const key = `"${path.join('.')}"`
  const fieldError = input === undefined ? `has no ${key}` : `has a bad ${key}. ${message}`
  const recordError = code === 'custom' ? message : 'is not a JSON object'
  throw new PinpageError('invalid_request', `${location} ${path.length ? fieldError : recordError}.`)
}
