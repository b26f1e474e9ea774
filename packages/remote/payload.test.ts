import { encode } from 'cborg/extended'
import { attempt } from 'es-toolkit'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { concatBytes, encodeUtf8 } from '../core/bytes.ts'
import { PinpageError } from '../core/errors.ts'
import { type Call, parseCall } from './calls.ts'
import { encoderProtocol } from './encoder-protocol.ts'
import { decodePayload, encodePayload, MAX_PAYLOAD_BYTES } from './payload.ts'
import { splitIntoBatches } from './remote-encoders.ts'

const HEADER = Uint8Array.of(...encodeUtf8('PIN'), 1)
const RUNS = { numRuns: 2000 }

const text = fc.string({ unit: 'grapheme' })
const calls: fc.Arbitrary<Call> = fc.oneof(
  fc.record({ method: fc.constant('embedTexts'), input: fc.record({ texts: fc.array(text) }) }),
  fc.record({
    method: fc.constant('readTexts'),
    input: fc.record({ question: text, passages: fc.array(fc.array(text)) }),
  }),
  fc.record({ method: fc.constant('scorePage'), input: fc.record({ question: text, image: fc.uint8Array() }) }),
)

/** A payload is either a valid call, or rejected with a one-line `invalid_request` error. */
function expectCallOrRejection(bytes: Uint8Array) {
  const [error, call] = attempt(() => parseCall(encoderProtocol, bytes))
  if (call) return void expect(parseCall(encoderProtocol, encodePayload(call))).toEqual(call)
  expect(error).toBeInstanceOf(PinpageError)
  expect(error).toMatchObject({ code: 'invalid_request', message: expect.stringMatching(/^.{10,300}$/) })
}

test('version 1 has a fixed encoding', () => {
  const bytes = encodePayload({ method: 'embedPage', input: { image: Uint8Array.of(255) } })
  expect(Buffer.from(bytes).toString('hex')).toBe(
    '50494e01a2666d6574686f6469656d6265645061676565696e707574a165696d616765d84041ff',
  )
})

test('a call is unchanged by a round trip', async () => {
  await fc.assert(
    fc.property(calls, (call) => void expect(parseCall(encoderProtocol, encodePayload(call))).toEqual(call)),
  )
})

test('floats are unchanged by a round trip, at any byte offset', async () => {
  await fc.assert(
    fc.property(fc.float32Array(), fc.nat(3), (floats, skip) => {
      const sent = floats.subarray(skip)
      const unaligned = concatBytes([new Uint8Array(skip), encodePayload({ sent })]).subarray(skip)
      expect(decodePayload(unaligned, z.unknown())).toEqual({ sent })
    }),
  )
})

test('arbitrary bytes are parsed as a call or rejected', async () => {
  const bodies = fc.uint8Array({ maxLength: 64 }).map((body) => concatBytes([HEADER, body]))
  await fc.assert(fc.property(fc.oneof(fc.uint8Array(), bodies), expectCallOrRejection), RUNS)
})

test('a corrupt or truncated call is parsed or rejected', async () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 })
  await fc.assert(
    fc.property(calls, edits, fc.option(fc.nat()), (call, edits, truncatedLength) => {
      const bytes = encodePayload(call)
      for (const [index, byte] of edits) bytes[index % bytes.length] = byte
      expectCallOrRejection(bytes.subarray(0, truncatedLength === null ? undefined : truncatedLength % bytes.length))
    }),
    RUNS,
  )
})

test('any value as the input of any method is parsed or rejected', async () => {
  const method = fc.constantFrom(...Object.keys(encoderProtocol.methods), 'close', 'constructor', '__proto__')
  const key = fc.constantFrom('texts', 'question', 'passages', 'image', 'reader', 'features', '__proto__')
  const input = fc.anything({ key, withTypedArray: true, withMap: true, withBigInt: true, maxDepth: 3 })
  await fc.assert(
    fc.property(method, input, (method, input) => expectCallOrRejection(encodePayload({ method, input }))),
    RUNS,
  )
})

test.each([
  ['deep nesting', new Uint8Array(1_000_000).fill(0x81), 'not valid CBOR'],
  ['a length that the bytes lack', Uint8Array.of(0x9a, 255, 255, 255, 255), 'not valid CBOR'],
  ['a huge list', encode({ method: 'embedTexts', input: { texts: Array(1e6).fill(0) } }), 'at most 256 at texts'],
])('rejects %s', (_, body, message) => {
  expect(() => parseCall(encoderProtocol, concatBytes([HEADER, body]))).toThrow(message)
})

test('reports a version mismatch and the size limit', () => {
  expect(() => parseCall(encoderProtocol, Uint8Array.of(...encodeUtf8('PIN'), 2, 0xa0))).toThrow('of version 2, not 1')
  expect(() => encodePayload({ image: new Uint8Array(MAX_PAYLOAD_BYTES) })).toThrow('over the limit of 4.6 MB')
})

test('batches preserve the order and respect the limits, except for a single oversized item', async () => {
  const limit = { items: 3, characters: 10 }
  await fc.assert(
    fc.property(fc.array(fc.string({ maxLength: 12 })), (texts) => {
      const batches = splitIntoBatches(texts, limit, (text) => text.length)
      expect(batches.flat()).toEqual(texts)
      for (const batch of batches) {
        expect(batch.length).toBeLessThanOrEqual(limit.items)
        if (batch.length > 1) expect(batch.join('').length).toBeLessThanOrEqual(limit.characters)
        if (texts.length > 0) expect(batch).not.toHaveLength(0)
      }
    }),
  )
})
