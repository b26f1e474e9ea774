// Stored form: the CRC-32 of the rest, the rows and the columns (4, 2 and 2 bytes), then float16 vectors. Little-endian.

import { crc32 } from 'node:zlib'
import { PinpageError } from '../../core/errors.ts'
import { decodeFloat16, toFloat16 } from '../graph/float16.ts'
import { type Grid, MAX_TILES_PER_SIDE } from './tiles.ts'

const HEADER_BYTES = 8

/** The vectors of each tile, then those of the thumbnail. */
export type PageFeatures = Grid & { vectors: Float32Array }

export function packFeatures({ rows, columns, vectors }: PageFeatures): Uint8Array {
  const bytes = new Uint8Array(HEADER_BYTES + 2 * vectors.length)
  new Float16Array(bytes.buffer, HEADER_BYTES).set(toFloat16(vectors))
  const header = new DataView(bytes.buffer)
  header.setUint16(4, rows, true)
  header.setUint16(6, columns, true)
  header.setUint32(0, crc32(bytes.subarray(4)), true)
  return bytes
}

export function unpackFeatures(packed: Uint8Array, valuesPerTile: number): PageFeatures {
  const bytes = new Uint8Array(packed)
  const header = new DataView(bytes.buffer)
  if (bytes.length >= HEADER_BYTES && header.getUint32(0, true) === crc32(bytes.subarray(4))) {
    const [rows, columns] = [header.getUint16(4, true), header.getUint16(6, true)]
    const isValidGrid = Math.max(rows, columns) <= MAX_TILES_PER_SIDE && (rows === 0) === (columns === 0)
    if (isValidGrid && bytes.length === HEADER_BYTES + 2 * valuesPerTile * (rows * columns + 1)) {
      return { rows, columns, vectors: decodeFloat16(bytes.buffer, HEADER_BYTES) }
    }
  }
  throw new PinpageError('invalid_request', "The page's features are damaged, or another model made them.")
}
