import type { Box, Page } from '../page.ts'
import type { ByteRange } from './store.ts'

/** A document's bytes by reference, so that an opener on another machine can fetch them itself. */
export type DocumentSource = {
  tenant: string
  id: string
  bytes(): Promise<Uint8Array>
  /** For a stored source. Unlike `bytes` it doesn't verify the hash, and returns undefined if the source is missing. */
  readRange?(range: ByteRange): Promise<Uint8Array | undefined>
}

export type RenderOptions = {
  /** Of the result, in pixels. */
  longestEdge: number
  format: 'png' | 'jpeg'
  /** The region to render; the whole page by default. */
  region?: Box
  highlights?: readonly Box[]
  /** Rotates a page that was scanned sideways or upside down so that its text is upright. For models only. */
  upright?: boolean
}

/** Pages are numbered from 1. Calls may be concurrent; the opener distributes them over the CPU cores. */
export type OpenFile = {
  pageCount: number
  /** Whether opening the file required the password. */
  locked: boolean
  /** Warnings about the whole file. */
  warnings: string[]
  /** A corrupt page is returned as `unreadable`. A system error is thrown, so that it is never stored. */
  readPage(page: number): Promise<Page>
  render(page: number, options: RenderOptions): Promise<Uint8Array>
  close(): Promise<void>
}

export type DocumentOpener = {
  /** Identifies every setting that affects a page's words and layout, such as the OCR languages. */
  getFingerprint(): Promise<string>
  open(source: DocumentSource, password?: string): Promise<OpenFile>
}
