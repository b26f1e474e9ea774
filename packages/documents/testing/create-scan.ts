import type { PDFPage } from 'pdf-lib'
import { createExtractor } from '../extractor.ts'
import { documentSettings } from '../settings.ts'
import { createTestPdf } from './create-pdf.ts'

const extractor = createExtractor(documentSettings.parse({ workers: 1 }))

/** A PNG of one page of a PDF. The default size is 150 dpi for a letter page. */
export async function createScan(pdf: Uint8Array, page = 1, longestEdge = 1650): Promise<Uint8Array> {
  const file = await extractor.open(pdf)
  const image = await file.render(page, { longestEdge, format: 'png' })
  await file.close()
  return image
}

/** Fills a page with a PNG. */
export async function drawScan(page: PDFPage, png: Uint8Array): Promise<void> {
  page.drawImage(await page.doc.embedPng(png), page.getSize())
}

/** A PDF of letter pages that hold nothing but these PNGs. */
export function createScannedPdf(scans: Uint8Array[]): Promise<Uint8Array> {
  return createTestPdf(
    scans.map(() => []),
    { edit: (page, index) => drawScan(page, scans[index]!) },
  )
}
