import { UNREAD_CONTENT_WARNINGS } from '../../core/unread-content.ts'
import type { LoadedDocument } from './loaded-page.ts'
import { pdfium } from './pdfium.ts'

export type PdfSummary = { pageCount: number; warnings: string[]; hasEmbeddedFiles: boolean }

const DYNAMIC_XFA_FORM = 2

export function summariseDocument({ handle }: LoadedDocument): PdfSummary {
  const warnings: string[] = []
  if (pdfium.FPDF_GetFormType(handle) === DYNAMIC_XFA_FORM) warnings.push(UNREAD_CONTENT_WARNINGS.xfaForm)
  return {
    pageCount: pdfium.FPDF_GetPageCount(handle),
    warnings,
    hasEmbeddedFiles: pdfium.FPDFDoc_GetAttachmentCount(handle) > 0,
  }
}
