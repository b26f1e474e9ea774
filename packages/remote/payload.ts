import { decode, encode } from 'cborg/extended'
import { attempt } from 'es-toolkit'
import type { z } from 'zod'
import { concatBytes, encodeUtf8 } from '../core/bytes.ts'
import { PinpageError } from '../core/errors.ts'

export const PAYLOAD_TYPE = 'application/vnd.pinpage+cbor'
export const PAYLOAD_VERSION = 1

/** SageMaker accepts 6 MB. So does Lambda, but in base64, which is a third longer. */
export const MAX_PAYLOAD_BYTES = 4_600_000

const MAGIC = encodeUtf8('PIN')
const HEADER_BYTES = MAGIC.length + 1

/** A payload is `PIN`, a byte for its version, and one value in CBOR, with RFC 8746's tags for typed arrays. */
export function encodePayload(value: object): Uint8Array<ArrayBuffer> {
  const body = encode(value)
  checkPayloadSize(HEADER_BYTES + body.length)
  return concatBytes([MAGIC, Uint8Array.of(PAYLOAD_VERSION), body])
}

export function decodePayload<Value>(bytes: Uint8Array, schema: z.ZodType<Value>): Value {
  checkPayloadSize(bytes.length)
  if (bytes.length < HEADER_BYTES || MAGIC.some((byte, index) => byte !== bytes[index]))
    throw createMalformedError('it has no header')
  const version = bytes[MAGIC.length]
  if (version !== PAYLOAD_VERSION) {
    const message = `The payload is of version ${version}, not ${PAYLOAD_VERSION}. Run the same release on both sides.`
    throw new PinpageError('invalid_request', message)
  }
  const [error, value] = attempt(() => decode(bytes.subarray(HEADER_BYTES)))
  if (error) throw createMalformedError('it is not valid CBOR')
  return validateValue(value, schema)
}

export function validateValue<Value>(value: unknown, schema: z.ZodType<Value>): Value {
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  const { path, message } = parsed.error.issues[0]!
  throw createMalformedError(path.length > 0 ? `${message} at ${path.join('.')}` : message)
}

export function checkPayloadSize(size: number): void {
  if (size <= MAX_PAYLOAD_BYTES) return
  throw new PinpageError('too_large', `The payload is over the limit of ${MAX_PAYLOAD_BYTES / 1e6} MB for one call.`)
}

function createMalformedError(reason: string): PinpageError {
  return new PinpageError('invalid_request', `The payload is malformed: ${reason}.`)
}
