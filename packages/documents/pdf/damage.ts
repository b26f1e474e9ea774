import { constants, inflateSync } from 'node:zlib'
import { DamagedPageError } from '../format.ts'
import type { LoadedPage } from './loaded-page.ts'
import { memory, outputPointer, pdfium, readIntOutput } from './pdfium.ts'

const IMAGE_OBJECT = 3
const FLATE_STREAM = /\/Filter\s*\[?\s*\/FlateDecode[^>]{0,200}>>stream\r\n/g
const BYTES_TO_CHECK = 1_000_000

/** PDFium shows what it can't decode as blank. For a page that came out blank, this throws if decoding failed. */
export function checkBlankPage(page: LoadedPage): void {
  if (hasBrokenImage(page) || hasBrokenStream(page)) throw new DamagedPageError('it is damaged')
}

function hasBrokenImage(page: LoadedPage): boolean {
  for (let index = 0, count = pdfium.FPDFPage_CountObjects(page.handle); index < count; index++) {
    const object = pdfium.FPDFPage_GetObject(page.handle, index)
    if (pdfium.FPDFPageObj_GetType(object) !== IMAGE_OBJECT) continue
    // The fifth field is the bits per pixel, which stay 0 unless a decoder starts.
    if (pdfium.FPDFImageObj_GetImageMetadata(object, page.handle, outputPointer) && readIntOutput(4) === 0) return true
  }
  return false
}

/** PDFium gives no access to a page's streams, but it copies them as they are into a file of that page alone. */
function hasBrokenStream(page: LoadedPage): boolean {
  const file = savePage(page)
  return [...file.toString('latin1').matchAll(FLATE_STREAM)].some(({ 0: head, index }) => {
    const start = index + head.length
    const stream = file.subarray(start, file.indexOf('\r\nendstream', start))
    try {
      inflateSync(stream, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: BYTES_TO_CHECK })
      return false
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === 'Z_DATA_ERROR'
    }
  })
}

function savePage({ document, index }: LoadedPage): Buffer {
  const copy = pdfium.FPDF_CreateNewDocument()
  const writer = pdfium.PDFiumExt_OpenFileWriter()
  memory.HEAP32[outputPointer >>> 2] = index
  pdfium.FPDF_ImportPagesByIndex(copy, document.handle, outputPointer, 1, 0)
  pdfium.PDFiumExt_SaveAsCopy(copy, writer)
  const size = pdfium.PDFiumExt_GetFileWriterSize(writer)
  const buffer = pdfium.malloc(size)
  if (buffer) pdfium.PDFiumExt_GetFileWriterData(writer, buffer, size)
  const file = Buffer.from(memory.HEAPU8.subarray(buffer, buffer && buffer + size))
  pdfium.free(buffer)
  pdfium.PDFiumExt_CloseFileWriter(writer)
  pdfium.FPDF_CloseDocument(copy)
  return file
}
