import { readSync } from 'node:fs'

/** The one copy of a PDF that every thread reads: in shared memory, or in a file. File descriptors are process-wide. */
export type PdfContent = { size: number } & ({ bytes: Uint8Array } | { descriptor: number })

const SEARCH_BLOCK_BYTES = 65_536
const END_KEYWORD = 'startxref'

/** Fills `target` with the bytes at `position`. Returns false if `content` ends before that. */
export function readContent(content: PdfContent, position: number, target: Uint8Array): boolean {
  if (position + target.length > content.size) return false
  if ('descriptor' in content) return readSync(content.descriptor, target, { position }) === target.length
  target.set(content.bytes.subarray(position, position + target.length))
  return true
}

/** Whether no `startxref` follows the last object. PDFium would open such a file, and show its lost pages as blank. */
export function isTruncated(content: PdfContent): boolean {
  for (let end = content.size; end > 0; end -= SEARCH_BLOCK_BYTES) {
    const start = Math.max(0, end - SEARCH_BLOCK_BYTES)
    // Blocks overlap, since a keyword may span two.
    const block = Buffer.alloc(Math.min(content.size, end + END_KEYWORD.length) - start)
    readContent(content, start, block)
    const [trailerIndex, objectIndex] = [block.lastIndexOf(END_KEYWORD), block.lastIndexOf('endobj')]
    if (trailerIndex >= 0 || objectIndex >= 0) return trailerIndex < objectIndex
  }
  return true
}
