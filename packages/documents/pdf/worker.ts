import { PinpageError } from '../../core/errors.ts'
import type { Attachment } from '../attachments/attachment.ts'
import type { Raster } from '../format.ts'
import { serveCalls } from '../threads/serve-calls.ts'
import { readEmbeddedFiles } from './attachments.ts'
import { loadDocument, type PdfFile, unloadDocument, withPage } from './loaded-page.ts'
import { type ParsedPage, parsePage } from './parse-page.ts'
import { isTruncated } from './pdf-content.ts'
import { memory } from './pdfium.ts'
import { type RenderRequest, renderPage } from './render-page.ts'
import { type PdfSummary, summariseDocument } from './summary.ts'

type PageRequest = { file: PdfFile; page: number }

const RECYCLE_THRESHOLD_BYTES = 300_000_000
/** Shared bytes put no pressure on this thread's garbage collector, so those of closed files may linger. */
let closedBytes = 0

const calls = {
  summarise(file: PdfFile): PdfSummary {
    if (!isTruncated(file.content)) return summariseDocument(loadDocument(file))
    throw new PinpageError('damaged_file', 'The PDF is cut short: its end is missing. Download or export it again.')
  },
  readEmbeddedFiles: ({ file, maxBytes }: { file: PdfFile; maxBytes: number }): Attachment[] =>
    readEmbeddedFiles(loadDocument(file), maxBytes),
  parse: ({ file, page }: PageRequest): ParsedPage => withPage(file, page, parsePage),
  draw: ({ file, page, ...request }: PageRequest & RenderRequest): Raster =>
    withPage(file, page, (loaded) => renderPage(loaded, request)),
  close({ id, bytes }: { id: number; bytes: number }): void {
    unloadDocument(id)
    closedBytes += bytes
  },
}

export type PdfCalls = typeof calls

serveCalls(calls, () => memory.HEAPU8.length + closedBytes > RECYCLE_THRESHOLD_BYTES)
