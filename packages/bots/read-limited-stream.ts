import { concatBytes } from '../core/bytes.ts'
import { PinpageError } from '../core/errors.ts'

/** Reads `stream` to its end, or throws as soon as it exceeds `maxBytes`. `noun` names it in the error. */
export async function readLimitedStream(
  stream: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  maxBytes: number,
  noun: string,
): Promise<Uint8Array> {
  const chunks: Uint8Array[] = []
  let byteCount = 0
  for await (const chunk of stream) {
    byteCount += chunk.length
    if (byteCount > maxBytes)
      throw new PinpageError('too_large', `The ${noun} is over the limit of ${maxBytes / 1e6} MB.`)
    chunks.push(chunk)
  }
  return concatBytes(chunks)
}
