import type { Box, PageMetadata } from '../core/page.ts'
import type { Attachment } from './attachments/attachment.ts'
import type { Size } from './geometry.ts'
import type { PositionedWord } from './positioned-word.ts'

/** Rows of pixels with no padding. */
export type Raster = Size & { data: Uint8Array; channels: 1 | 3 | 4 }

export type PageContent = PageMetadata & { words: PositionedWord[] }

/** An open file of one kind. Pages are counted from 1. A call on a damaged page throws `DamagedPageError`. */
export type Format = {
  pageCount: number
  locked: boolean
  warnings: string[]
  /** Whether opening the file converted all of its pages. */
  isTypeset?: boolean
  /** Defined if the file contains other files. It need not unpack more than `maxBytes` of them. */
  readAttachments?(maxBytes: number): Promise<Attachment[]>
  readPage(page: number): Promise<PageContent>
  /** The dominant text angle of the page. For a scan, it is cheaper than `readPage`. */
  getTextAngle(page: number): Promise<number>
  renderRegion(page: number, region: Box, longestEdge: number): Promise<Raster>
  close(): Promise<void>
}

/** The error is caused by the page's content and not by the environment, so a retry would fail too. */
export class DamagedPageError extends Error {
  override readonly name = 'DamagedPageError'
}

/** In points. */
export const LETTER_PAGE: Size = { width: 612, height: 792 }

export const WHOLE_PAGE: Box = { left: 0, top: 0, width: 1, height: 1 }

/** The size in pixels of a region of a page, once its longer side is `longestEdge`. */
export function fitRegion(page: Size, region: Box, longestEdge: number): Size {
  const width = page.width * region.width
  const height = page.height * region.height
  const scale = longestEdge / Math.max(width, height)
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) }
}
