import { PinpageError } from '../core/errors.ts'
import { LIMITS } from '../core/limits.ts'
import type { Box } from '../core/page.ts'
import type { OpenFile } from '../core/ports/opener.ts'
import { appendAttachments } from './attachments/append-attachments.ts'
import type { ConvertCalls } from './convert-worker.ts'
import type { ExtractedPage } from './extracted-page.ts'
import { detectFileKind } from './file-kind.ts'
import { getExtractorFingerprint } from './fingerprint.ts'
import { DamagedPageError, type Format, LETTER_PAGE, WHOLE_PAGE } from './format.ts'
import { toBox } from './geometry.ts'
import { checkLimit, DOCUMENT_LIMITS } from './limits.ts'
import { createOcr } from './ocr/ocr.ts'
import { openPdf } from './pdf/open-pdf.ts'
import { type SharedPdf, sharePdf } from './pdf/share-pdf.ts'
import type { PdfCalls } from './pdf/worker.ts'
import { getDominantAngle, normaliseWordFrames } from './positioned-word.ts'
import type { DocumentSettings } from './settings.ts'
import { splitWord } from './split-word.ts'
import { createPool } from './threads/pool.ts'

/** An open file whose pages are not yet laid out. */
export type ExtractedFile = Omit<OpenFile, 'readPage'> &
  Pick<Format, 'isTypeset'> & {
    /** Of the file, in bytes. */
    size: number
    extractPage(page: number): Promise<ExtractedPage>
  }

export type Extractor = {
  fingerprint: string
  /** Takes ownership of a `SharedPdf`. */
  open(input: Uint8Array | SharedPdf, password?: string): Promise<ExtractedFile>
  close(): Promise<void>
}

export function createExtractor(settings: DocumentSettings): Extractor {
  const poolOptions = { size: settings.workers, timeoutSeconds: settings.pageSeconds }
  const parser = createPool<PdfCalls>({ script: 'pdf/worker', ...poolOptions })
  const converter = createPool<ConvertCalls>({ script: 'convert-worker', ...poolOptions })
  const ocr = createOcr(settings)

  async function openFormat(input: Uint8Array | SharedPdf, password: string | undefined): Promise<Format> {
    if ('content' in input) return openPdf(input, password, { parser, ocr })
    if (input.length === 0) throw new PinpageError('empty_file', 'The file is empty.')
    checkLimit('The file', input.length, LIMITS.fileBytes, 'bytes')
    const bytes = Buffer.from(input.buffer, input.byteOffset, input.length)
    const file = await detectFileKind(bytes)
    if (file.kind === 'pdf') return openPdf(await sharePdf(bytes.subarray(file.start)), password, { parser, ocr })
    if (file.kind === 'image' || file.kind === 'tiff' || file.kind === 'heic') {
      const { openImage } = await import('./images/open-image.ts')
      return openImage(file.kind === 'heic' ? await converter.run('heic', { bytes }) : bytes, file.kind === 'tiff', ocr)
    }
    if (file.kind === 'text') checkLimit('The text file', bytes.length, DOCUMENT_LIMITS.textBytes, 'bytes')
    if (file.kind === 'eml' || file.kind === 'msg')
      checkLimit('The email', bytes.length, DOCUMENT_LIMITS.emailBytes, 'bytes')
    const [{ openTypesetDocument }, document] = await Promise.all([
      import('./text/open-typeset-document.ts'),
      converter.run(file.kind, { bytes }),
    ])
    return openTypesetDocument(document)
  }

  return {
    fingerprint: getExtractorFingerprint(settings),
    async open(input, password) {
      const format = await openFormat(input, password)
        // Attachments get no password, so that a document's pages never depend on one.
        .then((outer) => appendAttachments(outer, (bytes) => openFormat(bytes, undefined)))
        .catch((error) => rethrowAsDamagedFile("The file can't be opened", error))
      if (format.pageCount < 1 || format.pageCount > LIMITS.pages) {
        await format.close()
        checkLimit('The document', format.pageCount, LIMITS.pages, 'pages')
        throw new PinpageError('empty_file', 'The document has no pages.')
      }
      return createExtractedFile(format, 'content' in input ? input.content.size : input.length)
    },
    async close() {
      await Promise.all([parser.close(), converter.close(), ocr.close()])
    },
  }
}

function createExtractedFile(format: Format, size: number): ExtractedFile {
  const { pageCount, locked, warnings, isTypeset, close } = format
  const angles = new Map<number, number>()

  function checkPage(page: number): void {
    if (Number.isInteger(page) && page >= 1 && page <= pageCount) return
    throw new PinpageError('not_found', `There is no page ${page}: the document's last page is ${pageCount}.`)
  }

  return {
    pageCount,
    locked,
    warnings,
    isTypeset,
    size,
    close,
    async extractPage(page) {
      checkPage(page)
      try {
        const content = await format.readPage(page)
        angles.set(page, getDominantAngle(content.words))
        return { ...content, words: normaliseWordFrames(content.words.flatMap(splitWord), content) }
      } catch (error) {
        if (!(error instanceof DamagedPageError)) throw error
        return { ...LETTER_PAGE, origin: 'text', imageShare: 0, unreadable: error.message, words: [] }
      }
    },
    async render(page, options) {
      checkPage(page)
      checkLimit("The image's longest edge", options.longestEdge, DOCUMENT_LIMITS.longestEdge, 'pixels')
      const region = options.region ? clipToPage(options.region) : WHOLE_PAGE
      try {
        const [{ encodeImage }, raster, angle] = await Promise.all([
          import('./render.ts'),
          format.renderRegion(page, region, options.longestEdge),
          options.upright ? (angles.get(page) ?? format.getTextAngle(page)) : 0,
        ])
        if (options.upright) angles.set(page, angle)
        return await encodeImage(raster, region, angle, options)
      } catch (error) {
        return rethrowAsDamagedFile(`Page ${page} can't be rendered`, error)
      }
    },
  }
}

function rethrowAsDamagedFile(context: string, error: unknown): never {
  throw error instanceof DamagedPageError ? new PinpageError('damaged_file', `${context}: ${error.message}.`) : error
}

function clipToPage({ left, top, width, height }: Box): Box {
  const region = toBox({ left, top, right: left + width, bottom: top + height }, WHOLE_PAGE)
  if (region.width >= 0.001 && region.height >= 0.001) return region
  throw new PinpageError(
    'invalid_request',
    `region must overlap the page, received ${JSON.stringify({ left, top, width, height })}.`,
  )
}
