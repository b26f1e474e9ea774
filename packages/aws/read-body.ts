import type { GetObjectCommandOutput } from '@aws-sdk/client-s3'

const MIN_STREAMED_BYTES = 1_000_000

/** The SDK buffers the chunks and then concatenates them, which takes twice the memory of a large object. */
export async function readBody({ Body, ContentLength = 0 }: GetObjectCommandOutput): Promise<Uint8Array> {
  if (ContentLength < MIN_STREAMED_BYTES) return Body!.transformToByteArray()
  const bytes = new Uint8Array(ContentLength)
  let offset = 0
  for await (const chunk of Body as AsyncIterable<Uint8Array>) {
    bytes.set(chunk, offset)
    offset += chunk.length
  }
  if (offset < ContentLength) throw new Error(`The response ended after ${offset} of ${ContentLength} bytes.`)
  return bytes
}
