import { decodeText } from '../decode-text.ts'
import { getErrorMessage, PinpageError } from '../errors.ts'
import type { SchemaInput } from './extraction.ts'
import { type ObjectProperty, parseSchema, SCHEMA_LIMITS } from './schema.ts'
import bankStatement from './schemas/bank-statement.json' with { type: 'json' }
import contract from './schemas/contract.json' with { type: 'json' }
import invoice from './schemas/invoice.json' with { type: 'json' }
import receipt from './schemas/receipt.json' with { type: 'json' }

export const READY_SCHEMAS: ReadonlyMap<string, object> = new Map<string, object>([
  ['invoice', invoice],
  ['receipt', receipt],
  ['bank-statement', bankStatement],
  ['contract', contract],
])

/** Parses a JSON Schema, or the ready schema that has that name. */
export function resolveSchema(schema: unknown): ObjectProperty {
  if (typeof schema !== 'string' || READY_SCHEMAS.has(schema)) {
    return parseSchema(typeof schema === 'string' ? READY_SCHEMAS.get(schema) : schema)
  }
  const names = [...READY_SCHEMAS.keys()].join(', ')
  const message = `schema must be a JSON Schema or one of ${names}, received ${JSON.stringify(schema.slice(0, 100))}.`
  throw new PinpageError('invalid_request', message)
}

/** Decodes and validates a file that has a JSON Schema, or the name of a ready schema as a JSON string. */
export function decodeSchemaFile(bytes: Uint8Array, name: string): SchemaInput {
  if (bytes.length > SCHEMA_LIMITS.bytes) {
    throw new PinpageError('too_large', `${name} is over the limit of ${SCHEMA_LIMITS.bytes} bytes.`)
  }
  let schema: SchemaInput
  try {
    schema = JSON.parse(decodeText(bytes))
  } catch (cause) {
    throw new PinpageError('invalid_request', `${name} is not valid JSON. ${getErrorMessage(cause)}.`, { cause })
  }
  resolveSchema(schema)
  return schema
}
