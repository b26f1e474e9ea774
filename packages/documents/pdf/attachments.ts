import type { Attachment } from '../attachments/attachment.ts'
import { DOCUMENT_LIMITS } from '../limits.ts'
import type { LoadedDocument } from './loaded-page.ts'
import { memory, outputPointer, pdfium, readIntOutput, readText } from './pdfium.ts'

/** The embedded files, which include a portfolio's. Once they exceed `maxBytes` in all, the rest have no `bytes`. */
export function readEmbeddedFiles({ handle }: LoadedDocument, maxBytes: number): Attachment[] {
  // One more than the limit, so that the limit is reported.
  const length = Math.min(pdfium.FPDFDoc_GetAttachmentCount(handle), DOCUMENT_LIMITS.attachmentCount + 1)
  let remainingBytes = maxBytes
  return Array.from({ length }, (_, index) => {
    const attachment = pdfium.FPDFDoc_GetAttachment(handle, index)
    const name =
      readText((buffer, bytes) => pdfium.FPDFAttachment_GetName(attachment, buffer, bytes), 'utf16le') ||
      `attachment ${index + 1}`
    if (remainingBytes < 0 || !pdfium.FPDFAttachment_GetFile(attachment, 0, 0, outputPointer)) return { name }
    const size = readIntOutput(0)
    remainingBytes -= size
    if (remainingBytes < 0) return { name }
    const buffer = pdfium.malloc(size)
    pdfium.FPDFAttachment_GetFile(attachment, buffer, size, outputPointer)
    const bytes = memory.HEAPU8.slice(buffer, buffer + size)
    pdfium.free(buffer)
    return { name, bytes }
  })
}
