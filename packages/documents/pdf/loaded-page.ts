import { LRUCache } from 'lru-cache'
import { PinpageError } from '../../core/errors.ts'
import { DamagedPageError } from '../format.ts'
import type { Size, Transform } from '../geometry.ts'
import { type PdfContent, readContent } from './pdf-content.ts'
import { memory, outputPointer, pdfium, pdfiumModule, readDoubleOutput } from './pdfium.ts'

export type PdfFile = { id: number; content: PdfContent; password?: string }

export type LoadedDocument = { handle: number; form: number; content: PdfContent; bytesRead: number; release(): void }

/** Its size is as displayed, and `toDisplay` takes the PDF's own coordinates there. */
export type LoadedPage = Size & { handle: number; index: number; document: LoadedDocument; toDisplay: Transform }

const ERROR_PASSWORD = 4
const ERROR_SECURITY = 5
/** PDFium keeps every stream that it has read, so a document is reopened after this many bytes. */
const REOPEN_BYTES = 64_000_000

const documentCache = new LRUCache<number, LoadedDocument>({ max: 8, dispose: (document) => document.release() })
let current: Pick<LoadedDocument, 'content' | 'bytesRead'> | undefined

const readBlock = pdfiumModule.pdfium.addFunction(
  (_: number, position: number, buffer: number, size: number): number => {
    current!.bytesRead += size
    return Number(readContent(current!.content, position, memory.HEAPU8.subarray(buffer, buffer + size)))
  },
  'iiiii',
)

export function loadDocument(file: PdfFile): LoadedDocument {
  const cached = documentCache.get(file.id)
  const document = cached && cached.bytesRead < REOPEN_BYTES ? cached : openDocument(file)
  current = document
  documentCache.set(file.id, document)
  return document
}

export function unloadDocument(id: number): void {
  documentCache.delete(id)
  current = undefined
}

function openDocument({ content, password }: PdfFile): LoadedDocument {
  current = { content, bytesRead: 0 }
  const access = pdfium.malloc(12)
  memory.HEAPU32.set([content.size, readBlock, 0], access >>> 2)
  const handle = pdfiumModule.FPDF_LoadCustomDocument(access, password ?? '')
  if (!handle) {
    const error = pdfium.FPDF_GetLastError()
    pdfium.free(access)
    throw createOpenError(error, password)
  }
  const formInfo = pdfium.FPDF_GetFormType(handle) && pdfium.PDFiumExt_OpenFormFillInfo()
  const form = formInfo && pdfium.PDFiumExt_InitFormFillEnvironment(handle, formInfo)
  const release = (): void => {
    if (form) pdfium.PDFiumExt_ExitFormFillEnvironment(form)
    if (formInfo) pdfium.PDFiumExt_CloseFormFillInfo(formInfo)
    pdfium.FPDF_CloseDocument(handle)
    pdfium.free(access)
  }
  return { handle, form, content, bytesRead: 0, release }
}

function createOpenError(error: number, password: string | undefined): PinpageError {
  if (error === ERROR_SECURITY) {
    return new PinpageError('unsupported_file', 'The PDF is locked by a certificate or by DRM, not by a password.')
  }
  if (error !== ERROR_PASSWORD) return new PinpageError('damaged_file', "The PDF is damaged and can't be opened.")
  return password
    ? new PinpageError('wrong_password', "The password doesn't open this PDF.")
    : new PinpageError('password_required', 'The PDF is locked, and needs its password.')
}

export function withPage<T>(file: PdfFile, page: number, use: (page: LoadedPage) => T): T {
  const document = loadDocument(file)
  const handle = pdfium.FPDF_LoadPage(document.handle, page - 1)
  if (!handle) throw new DamagedPageError('it is damaged')
  if (document.form) pdfium.FORM_OnAfterLoadPage(handle, document.form)
  try {
    const size = { width: pdfium.FPDF_GetPageWidthF(handle), height: pdfium.FPDF_GetPageHeightF(handle) }
    return use({ ...size, handle, index: page - 1, document, toDisplay: getDisplayTransform(handle, size) })
  } finally {
    if (document.form) pdfium.FORM_OnBeforeClosePage(handle, document.form)
    pdfium.FPDF_ClosePage(handle)
  }
}

/** Undoes the crop box, the rotation flag and the upward y axis, by asking PDFium where three corners fall. */
function getDisplayTransform(page: number, { width, height }: Size): Transform {
  const getCorner = (right: number, down: number): [number, number] => {
    pdfium.FPDF_DeviceToPage(page, 0, 0, 1, 1, 0, right, down, outputPointer, outputPointer + 8)
    return [readDoubleOutput(0), readDoubleOutput(1)]
  }
  const [x, y] = getCorner(0, 0)
  const [rightX, rightY] = getCorner(1, 0)
  const [downX, downY] = getCorner(0, 1)
  const [a, c] = [Math.round((rightX - x) / width), Math.round((rightY - y) / width)]
  const [b, d] = [Math.round((downX - x) / height), Math.round((downY - y) / height)]
  return [a, b, c, d, -(a * x + c * y), -(b * x + d * y)]
}
