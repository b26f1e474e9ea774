import { PinpageError } from '../core/errors.ts'
import { LIMITS } from '../core/limits.ts'
import type { Size } from './geometry.ts'

/** In addition to the limits in core, which apply to every kind of file. */
export const DOCUMENT_LIMITS = {
  /** Of a parser's memory, in each thread. */
  parserBytes: 1_000_000_000,
  /** From this size, a PDF is read from a temporary file, and any file stays open between jobs. */
  largeFileBytes: 16_000_000,
  /** Pages that may hang or crash the parser before the whole file is rejected. */
  terminatedPages: 3,
  /** Of a text file, or of the XML that an Office file unpacks to. */
  textBytes: 50_000_000,
  /** Of an .eml or .msg file. */
  emailBytes: 150_000_000,
  /** Of all of a file's attachments, nested ones included, once unpacked. */
  attachmentBytes: 200_000_000,
  attachmentCount: 100,
  /** An attachment of an attachment has depth 2. */
  attachmentDepth: 3,
  /** Non-empty columns of one sheet. */
  sheetColumns: 1_000,
  /** Of a page image, in pixels. */
  longestEdge: 8_000,
} as const

export function checkLimit(subject: string, amount: number, limit: number, unit: string): void {
  if (amount <= limit) return
  const [actual, max] = [amount, limit].map((count) => count.toLocaleString('en'))
  throw new PinpageError('too_large', `${subject} has ${actual} ${unit}, and the limit is ${max}.`)
}

export function checkPixels({ width, height }: Size): void {
  checkLimit('The image', width * height, LIMITS.pixels, 'pixels')
}
