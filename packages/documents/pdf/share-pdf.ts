import { createHash, randomUUID } from 'node:crypto'
import { type FileHandle, open, unlink, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { sha256Hex } from '../../core/bytes.ts'
import { PinpageError } from '../../core/errors.ts'
import type { DocumentSource } from '../../core/ports/opener.ts'
import { DOCUMENT_LIMITS } from '../limits.ts'
import type { PdfContent } from './pdf-content.ts'

export type SharedPdf = { content: PdfContent; release(): Promise<void> }

const RANGE_BYTES = DOCUMENT_LIMITS.largeFileBytes
// Node throws an uncaught exception if an open handle is garbage-collected.
const openFiles = new Set<FileHandle>()

/** Copies `bytes` to where the parser's threads can read them: a temporary file if they are large. */
export async function sharePdf(bytes: Uint8Array): Promise<SharedPdf> {
  const onDisk = bytes.length >= DOCUMENT_LIMITS.largeFileBytes && (await writeTemporaryPdf(bytes))
  if (onDisk) return onDisk
  const shared = new Uint8Array(new SharedArrayBuffer(bytes.length))
  shared.set(bytes)
  return { content: { size: bytes.length, bytes: shared }, async release() {} }
}

/**
 * Loads `source`. A large stored PDF is copied by ranges to a temporary file, so it is never in memory as a whole.
 * A missing or corrupt source is left to `source.bytes`, which reports it.
 */
export async function loadSource(source: DocumentSource): Promise<Uint8Array | SharedPdf> {
  const head = await source.readRange?.({ offset: 0, length: RANGE_BYTES })
  if (head && head.length < RANGE_BYTES && (await sha256Hex(head)) === source.id) return head
  if (head?.length !== RANGE_BYTES || Buffer.from(head.subarray(0, 5)).toString() !== '%PDF-') return source.bytes()
  const hash = createHash('sha256')
  async function* readChunks(): AsyncGenerator<Uint8Array> {
    for (let chunk = head, offset = RANGE_BYTES; chunk?.length; offset += RANGE_BYTES) {
      hash.update(chunk)
      yield chunk
      chunk = await source.readRange!({ offset, length: RANGE_BYTES })
    }
  }
  const pdf = await writeTemporaryPdf(readChunks())
  if (pdf && hash.digest('hex') === source.id) return pdf
  await pdf?.release()
  return source.bytes()
}

/** Undefined if the temporary directory is read-only or full. */
async function writeTemporaryPdf(data: Uint8Array | AsyncIterable<Uint8Array>): Promise<SharedPdf | undefined> {
  const path = join(tmpdir(), `pinpage-${randomUUID()}`)
  const file = await open(path, 'wx+', 0o600).catch(() => undefined)
  if (!file) return undefined
  try {
    // Unlinked while it is empty, so that a killed process leaves no copy of the document.
    await unlink(path)
    await writeFile(file, data)
    const content = { size: (await file.stat()).size, descriptor: file.fd }
    openFiles.add(file)
    return { content, release: () => file.close().finally(() => openFiles.delete(file)) }
  } catch (error) {
    await file.close()
    if (error instanceof PinpageError) throw error
    return undefined
  }
}
