import { closeSync, openSync, readSync, statSync } from 'node:fs'
import { z } from 'zod'
import { PinpageError } from '../../core/errors.ts'
import { decodeBfloat16, decodeFloat16 } from '../graph/float16.ts'
import type { WeightFile, Weights } from '../graph/graph.ts'

const MAX_HEADER_BYTES = 100_000_000

const FORMATS = {
  F32: { bytes: 4, decode: (buffer: ArrayBuffer) => new Float32Array(buffer) },
  F16: { bytes: 2, decode: decodeFloat16 },
  BF16: { bytes: 2, decode: decodeBfloat16 },
}

const count = z.int().nonnegative()
const entrySchema = z.object({
  dtype: z.enum(['F32', 'F16', 'BF16']),
  shape: z.array(count),
  data_offsets: z.tuple([count, count]),
})

/** Reads the header eagerly and each tensor lazily, so that memory use doesn't depend on the file's size. */
export function openSafetensors(path: string): WeightFile {
  const createFormatError = (reason: string): PinpageError => new PinpageError('model_missing', `${path} ${reason}.`)
  const { size } = statSync(path)
  const headerBytes = size < 8 ? Infinity : Number(new DataView(readRange(path, 0, 8)).getBigUint64(0, true))
  const start = 8 + headerBytes
  const header = headerBytes <= MAX_HEADER_BYTES && start <= size && parseHeader(readRange(path, 8, headerBytes))
  if (!header) throw createFormatError('is not a safetensors file')

  const weights: Weights = (name) => {
    const entry = entrySchema.safeParse(header[name])
    if (!entry.success) throw createFormatError(`has no floating-point tensor named ${name}`)
    const { dtype, shape, data_offsets: offsets } = entry.data
    const { bytes, decode } = FORMATS[dtype]
    const length = shape.reduce((product, dimension) => product * dimension, bytes)
    if (offsets[1] - offsets[0] !== length || start + offsets[1] > size)
      throw createFormatError(`is cut short or damaged at ${name}`)
    return { shape, read: () => decode(readRange(path, start + offsets[0], length)) }
  }
  return Object.assign(weights, { has: (name: string) => Object.hasOwn(header, name) })
}

function parseHeader(buffer: ArrayBuffer): Record<string, unknown> | undefined {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(Buffer.from(buffer).toString()))
  } catch {
    return undefined
  }
}

function readRange(path: string, position: number, length: number): ArrayBuffer {
  const bytes = new Uint8Array(length)
  const file = openSync(path, 'r')
  try {
    if (readSync(file, bytes, 0, length, position) < length) throw new Error(`${path} changed while it was read`)
    return bytes.buffer
  } finally {
    closeSync(file)
  }
}
