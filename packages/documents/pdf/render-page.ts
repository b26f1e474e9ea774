import type { Box } from '../../core/page.ts'
import { DamagedPageError, fitRegion, type Raster } from '../format.ts'
import { checkBlankPage } from './damage.ts'
import type { LoadedPage } from './loaded-page.ts'
import { memory, pdfium } from './pdfium.ts'

/** A raster for OCR is greyscale, and omits fields and comments, whose words are already extracted. */
export type RenderRequest = { region: Box; longestEdge: number; forOcr?: boolean }

/** `background` is ARGB. */
type RenderOptions = RenderRequest & { background?: number; withAnnotations?: boolean }

const BITMAP = { grey: 1, colour: 4 }
const FLAG = { annotations: 0x1, rgbOrder: 0x10 }
const WHITE = 0xffffffff

export function renderPage(page: LoadedPage, options: RenderOptions): Raster {
  const { region, longestEdge, forOcr, background = WHITE, withAnnotations = !forOcr } = options
  const { width, height } = fitRegion(page, region, longestEdge)
  const channels = forOcr ? 1 : 4
  const bytes = width * height * channels
  const pixels = pdfium.malloc(bytes)
  if (!pixels) throw new DamagedPageError('it needs more memory than the limit')
  const bitmap = pdfium.FPDFBitmap_CreateEx(
    width,
    height,
    forOcr ? BITMAP.grey : BITMAP.colour,
    pixels,
    width * channels,
  )
  pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, background)
  const [scaleX, scaleY] = [width / region.width, height / region.height]
  const viewport = [-region.left * scaleX, -region.top * scaleY, scaleX, scaleY].map(Math.round)
  const flags = (withAnnotations ? FLAG.annotations : 0) | (forOcr ? 0 : FLAG.rgbOrder)
  pdfium.FPDF_RenderPageBitmap(bitmap, page.handle, ...viewport, 0, flags)
  if (page.document.form && withAnnotations)
    pdfium.FPDF_FFLDraw(page.document.form, bitmap, page.handle, ...viewport, 0, flags)
  const data = memory.HEAPU8.slice(pixels, pixels + bytes)
  pdfium.FPDFBitmap_Destroy(bitmap)
  pdfium.free(pixels)
  if (forOcr && region.width * region.height > 0.8 && data.every((intensity) => intensity === data[0]))
    checkBlankPage(page)
  return { data, width, height, channels }
}
