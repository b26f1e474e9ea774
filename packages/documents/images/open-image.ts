import sharp, { type Sharp } from 'sharp'
import { getErrorMessage, PinpageError } from '../../core/errors.ts'
import type { Box } from '../../core/page.ts'
import { DamagedPageError, type Format, fitRegion, type Raster, WHOLE_PAGE } from '../format.ts'
import { type Size, toBox } from '../geometry.ts'
import { checkPixels } from '../limits.ts'
import type { Scan } from '../ocr/correct-orientation.ts'
import type { Ocr } from '../ocr/ocr.ts'
import { listTiffPages } from './tiff.ts'

const FIRST_SIDEWAYS_ORIENTATION = 5
/** More pixels than this make OCR slower and no better. */
const OCR_PIXELS = 16_000_000

/** `stored` is its size in the file, after EXIF rotation. `displayed` has square pixels. */
type ImagePage = { stored: Size; displayed: Size }

/** Takes an encoded image, or one that is already decoded. */
export async function openImage(input: Buffer | Raster, isTiff: boolean, ocr: Ocr): Promise<Format> {
  // The further frames of other formats are an animation, a depth map or a preview.
  const pages = isTiff ? listTiffPages(input as Buffer) : [{ index: 0, pixelAspectRatio: 1 }]
  const pageCount = pages.length
  const loadImage = (page: number): Sharp =>
    Buffer.isBuffer(input)
      ? sharp(input, { page: pages[page - 1]?.index, autoOrient: true, failOn: 'error', limitInputPixels: false })
      : sharp(input.data, { raw: input, limitInputPixels: false })
  const first = await loadImage(1).metadata().catch(throwDecodeError)
  checkPixels(first)
  const throwPageError = (error: unknown): never => {
    if (pageCount === 1 || isOutOfMemory(error)) return throwDecodeError(error)
    throw new DamagedPageError('its image is damaged', { cause: error })
  }

  async function measurePage(page: number): Promise<ImagePage> {
    const { autoOrient: stored, orientation = 1 } =
      page === 1 ? first : await loadImage(page).metadata().catch(throwPageError)
    checkPixels(stored)
    const { pixelAspectRatio } = pages[page - 1]!
    const stretch = orientation >= FIRST_SIDEWAYS_ORIENTATION ? 1 / pixelAspectRatio : pixelAspectRatio
    const displayed = { width: stored.width * Math.max(1, 1 / stretch), height: stored.height * Math.max(1, stretch) }
    return { stored, displayed: { width: Math.round(displayed.width), height: Math.round(displayed.height) } }
  }

  async function decodePage(
    page: number,
    { stored, displayed }: ImagePage,
    region: Box,
    edge: number,
    grey: boolean,
  ): Promise<Raster> {
    const image = loadImage(page).flatten({ background: 'white' })
    if (region !== WHOLE_PAGE) image.extract(toPixelBox(region, stored))
    const { data, info } = await image
      .resize({ ...fitRegion(displayed, region, edge), fit: 'fill' })
      .toColourspace(grey ? 'b-w' : 'srgb')
      .raw({ depth: 'uchar' })
      .toBuffer({ resolveWithObject: true })
      .catch(throwPageError)
    return { data, width: info.width, height: info.height, channels: grey ? 1 : 3 }
  }

  const createScanLoader = (page: number, size: ImagePage) => async (): Promise<Scan> => {
    const { width, height } = size.displayed
    const edge = Math.max(width, height) * Math.min(1, Math.sqrt(OCR_PIXELS / (width * height)))
    const raster = await decodePage(page, size, WHOLE_PAGE, edge, true)
    const scale = width / raster.width
    return { ...raster, toPage: [scale, 0, 0, scale, 0, 0], knownWordFrames: [] }
  }

  return {
    pageCount,
    locked: false,
    warnings: [],
    async readPage(page) {
      const size = await measurePage(page)
      const { words, rules } = await ocr.read(createScanLoader(page, size))
      const boxes = rules.map((rule) => toBox(rule, size.displayed))
      return { ...size.displayed, origin: 'ocr', imageShare: 1, words, rules: boxes }
    },
    getTextAngle: async (page) => (await ocr.detectAngle(createScanLoader(page, await measurePage(page)))) ?? 0,
    renderRegion: async (page, region, longestEdge) =>
      decodePage(page, await measurePage(page), region, longestEdge, false),
    async close() {},
  }
}

function isOutOfMemory(error: unknown): boolean {
  return /out of memory|alloc/i.test(getErrorMessage(error))
}

function throwDecodeError(cause: unknown): never {
  if (isOutOfMemory(cause))
    throw new PinpageError('internal', 'There is too little memory to decode the image.', { cause })
  throw new PinpageError('damaged_file', "The image is damaged or cut short, and can't be decoded.", { cause })
}

function toPixelBox(region: Box, { width, height }: Size): Box {
  const left = Math.min(width - 1, Math.round(region.left * width))
  const top = Math.min(height - 1, Math.round(region.top * height))
  const right = Math.min(width, Math.round((region.left + region.width) * width))
  const bottom = Math.min(height, Math.round((region.top + region.height) * height))
  return { left, top, width: Math.max(1, right - left), height: Math.max(1, bottom - top) }
}
