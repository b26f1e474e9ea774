import { PinpageError } from './errors.ts'

/** Decodes `bytes` and drops a byte-order mark. Other encodings are rejected: a guess could alter a name or a sign. */
export function decodeUtf8(bytes: Uint8Array, subject = 'The file'): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes)
  } catch (cause) {
    const message = `${subject} isn't UTF-8 text: it may be in UTF-16 or a Windows code page. Save it as UTF-8.`
    throw new PinpageError('unsupported_file', message, { cause })
  }
}
