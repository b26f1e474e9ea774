/** A file inside another. */
export type Attachment = {
  name: string
  /** Undefined for a file that exceeds a limit or can't be unpacked. */
  bytes?: Uint8Array
  /** A picture in the body. It is skipped if it is too small to hold a document, as a logo is. */
  isInline?: boolean
  warningIfSkipped?: string
}
