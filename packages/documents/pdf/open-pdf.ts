import { PinpageError } from '../../core/errors.ts'
import type { Attachment } from '../attachments/attachment.ts'
import { DamagedPageError, type Format, type PageContent, type Raster } from '../format.ts'
import { toBox } from '../geometry.ts'
import { DOCUMENT_LIMITS } from '../limits.ts'
import type { Scan } from '../ocr/correct-orientation.ts'
import type { Ocr } from '../ocr/ocr.ts'
import { getDominantAngle } from '../positioned-word.ts'
import { type Pool, TerminatedPageError } from '../threads/pool.ts'
import { addOcrWords, dropCoveredWords, prepareScan } from './add-ocr-words.ts'
import type { PdfFile } from './loaded-page.ts'
import type { ParsedPage } from './parse-page.ts'
import type { OcrPlan } from './plan-ocr.ts'
import type { RenderRequest } from './render-page.ts'
import type { SharedPdf } from './share-pdf.ts'
import type { PdfSummary } from './summary.ts'
import type { PdfCalls } from './worker.ts'

export type PdfTools = { parser: Pool<PdfCalls>; ocr: Ocr }

let filesOpened = 0

export async function openPdf(
  { content, release }: SharedPdf,
  password: string | undefined,
  { parser, ocr }: PdfTools,
): Promise<Format> {
  const file: PdfFile = { id: filesOpened++, content }
  const { hasEmbeddedFiles, ...summary } = await openWithPassword(file, password, parser).catch(
    async (error: unknown) => {
      await release()
      throw error
    },
  )
  const pendingCalls = new Set<Promise<unknown>>()
  const controller = new AbortController()
  const terminatedPages = new Set<number>()

  /** Each terminated page may cost the whole timeout, so a file with many is rejected. */
  async function trackTerminations<T>(page: number, call: Promise<T>): Promise<T> {
    pendingCalls.add(call)
    try {
      return await call
    } catch (error) {
      const limit = DOCUMENT_LIMITS.terminatedPages
      if (error instanceof TerminatedPageError && terminatedPages.add(page).size > limit) {
        controller.abort(
          new PinpageError('damaged_file', `More than ${limit} pages of the PDF hang or crash the parser.`),
        )
      }
      throw controller.signal.reason ?? error
    } finally {
      pendingCalls.delete(call)
    }
  }

  const parsePage = (page: number): Promise<ParsedPage> =>
    trackTerminations(page, parser.run('parse', { file, page }, controller.signal))
  const renderPage = (page: number, request: RenderRequest): Promise<Raster> =>
    trackTerminations(page, parser.run('draw', { file, page, ...request }, controller.signal))
  const createScanLoader = (page: number, parsed: ParsedPage, plan: OcrPlan) => async (): Promise<Scan> =>
    prepareScan(await renderPage(page, { ...plan, forOcr: true }), parsed, plan)

  const readAttachments = (maxBytes: number): Promise<Attachment[]> =>
    parser.run('readEmbeddedFiles', { file, maxBytes }).catch((error: unknown) => {
      if (error instanceof DamagedPageError) return [{ name: 'embedded files' }]
      throw error
    })

  return {
    ...summary,
    ...(hasEmbeddedFiles && { readAttachments }),
    locked: file.password !== undefined,
    async readPage(page): Promise<PageContent> {
      const parsed = await parsePage(page)
      const { plan, annotations, covers, ...text } = parsed
      const scan = plan && (await ocr.read(createScanLoader(page, parsed, plan)))
      const content = scan ? addOcrWords(text, dropCoveredWords(scan.words, covers)) : text
      // The lines of a picture that has no text of its own belong to no table.
      const scanRules = scan && content !== text ? scan.rules.map((rule) => toBox(rule, text)) : []
      return { ...content, words: content.words.concat(annotations), rules: scanRules.concat(text.rules ?? []) }
    },
    async getTextAngle(page) {
      const parsed = await parsePage(page)
      const isScan = parsed.plan && (parsed.plan.reason === 'bare' || parsed.imageShare > 0.8)
      return (
        (isScan ? await ocr.detectAngle(createScanLoader(page, parsed, parsed.plan!)) : undefined) ??
        getDominantAngle(parsed.words)
      )
    },
    renderRegion: (page, region, longestEdge) => renderPage(page, { region, longestEdge }),
    async close() {
      controller.abort(new PinpageError('internal', 'The PDF was closed while it was being read.'))
      parser.broadcast('close', { id: file.id, bytes: 'bytes' in content ? content.size : 0 })
      // A thread may still be reading the file descriptor, whose number is reused once it is closed.
      Promise.allSettled(pendingCalls)
        .then(release)
        .catch(() => undefined)
    },
  }
}

/** The password is tried last, as a file that only limits printing or copying opens without it. */
async function openWithPassword(
  file: PdfFile,
  password: string | undefined,
  parser: Pool<PdfCalls>,
): Promise<PdfSummary> {
  try {
    return await parser.run('summarise', file)
  } catch (error) {
    if (!password || !(error instanceof PinpageError) || error.code !== 'password_required') throw error
    file.password = password
    return openWithPassword(file, undefined, parser)
  }
}
