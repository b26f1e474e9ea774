import { createHash } from 'node:crypto'
import { open } from 'node:fs/promises'
import { crc32 } from 'node:zlib'

/** Reuses one buffer for all reads, which is several times as fast as a stream. */
async function scanFile(path: string, onChunk: (chunk: Uint8Array) => void): Promise<void> {
  const file = await open(path)
  try {
    const buffer = Buffer.allocUnsafe(1 << 20)
    for (let read = await file.read(buffer); read.bytesRead > 0; read = await file.read(buffer)) {
      onChunk(buffer.subarray(0, read.bytesRead))
    }
  } finally {
    await file.close()
  }
}

export async function computeSha256(path: string): Promise<string> {
  const hash = createHash('sha256')
  await scanFile(path, (chunk) => hash.update(chunk))
  return hash.digest('hex')
}

/** Fast enough to verify a build on every load. */
export async function computeCrc32(path: string): Promise<number> {
  let checksum = 0
  await scanFile(path, (chunk) => {
    checksum = crc32(chunk, checksum)
  })
  return checksum
}
