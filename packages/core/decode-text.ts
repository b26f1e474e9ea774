import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { attempt } from 'es-toolkit'
import { decodeUtf8 } from './utf8-text.ts'

/** Decodes UTF-8. Other `bytes` are decoded as browsers do: by their byte-order mark, or else as Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  return attempt(() => decodeUtf8(bytes))[1] ?? legacyHookDecode(bytes, 'windows-1252')
}
