import { decode, encode } from 'cborg/extended'
import { concatBytes, sha256 } from '../bytes.ts'
import { type DocumentKey, decryptBytes, encryptBytes } from './encryption.ts'

const LENGTH_BYTES = 4
const DIGEST_BYTES = 32
const HEADER_BYTES = LENGTH_BYTES + DIGEST_BYTES

/** A record is its body's length (32 bits, big-endian), its body's SHA-256, and the body: a value in CBOR. */
export async function encodeRecord(value: object): Promise<Uint8Array> {
  const body = encode(value)
  const length = new Uint8Array(LENGTH_BYTES)
  new DataView(length.buffer).setUint32(0, body.length)
  return concatBytes([length, await sha256(body), body])
}

/** Undefined unless `bytes` is exactly one record with a matching checksum. */
export async function decodeRecord<Value extends object>(bytes: Uint8Array): Promise<Value | undefined> {
  if (getRecordLength(bytes) !== bytes.length) return undefined
  const body = bytes.subarray(HEADER_BYTES)
  const digest = await sha256(body)
  return digest.every((byte, index) => byte === bytes[LENGTH_BYTES + index]) ? decode(body) : undefined
}

/** With `key`, the record's value is the ciphertext of the record of `value`. */
export async function encodeFeatureRecord(value: object, key: DocumentKey | undefined): Promise<Uint8Array> {
  const record = await encodeRecord(value)
  return key ? encodeRecord(await encryptBytes(record, key)) : record
}

export async function decodeFeatureRecord<Value extends object>(
  bytes: Uint8Array,
  key: DocumentKey | undefined,
): Promise<Value | undefined> {
  if (!key) return decodeRecord(bytes)
  const ciphertext = await decodeRecord<Uint8Array>(bytes)
  const record = ciphertext && (await decryptBytes(ciphertext, key))
  return record && decodeRecord(record)
}

/** Splits concatenated records. Trailing bytes become a final record that fails to decode. */
export function splitRecords(bytes: Uint8Array): Uint8Array[] {
  const records: Uint8Array[] = []
  for (let rest = bytes; rest.length > 0; rest = rest.subarray(getRecordLength(rest))) {
    records.push(rest.subarray(0, getRecordLength(rest)))
  }
  return records
}

function getRecordLength(bytes: Uint8Array): number {
  if (bytes.length < HEADER_BYTES) return HEADER_BYTES
  return HEADER_BYTES + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0)
}
