import { isUtf8 } from 'node:buffer'

const ESCAPE_BASE = 0xdc00
const ESCAPED_BYTE = /([\udc80-\udcff])/u

/** A name that isn't UTF-8 has each byte over 127 mapped to a lone surrogate, as by Python's `surrogateescape`. */
export function decodeFileName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString()
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte > 127 ? ESCAPE_BASE + byte : byte)))
}

/** The inverse of `decodeFileName`, for a whole path. */
export function encodePath(path: string): string | Buffer {
  if (path.isWellFormed()) return path
  return Buffer.concat(
    path
      .split(ESCAPED_BYTE)
      .map((part, index) => (index % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE_BASE) : Buffer.from(part))),
  )
}
