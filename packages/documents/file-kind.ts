import { decodeText } from '../core/decode-text.ts'
import { PinpageError } from '../core/errors.ts'

export type FileKind =
  { kind: 'pdf'; start: number } | { kind: 'image' | 'tiff' | 'heic' | OfficeKind | 'eml' | 'msg' | 'text' }
type OfficeKind = 'docx' | 'xlsx' | 'pptx'

const IMAGES = new Set(['png', 'apng', 'jpg', 'webp', 'gif', 'avif'])
const SUPPORTED = 'pinpage reads PDF, PNG, JPEG, WebP, TIFF, HEIC, DOCX, XLSX, CSV, PPTX, EML, MSG, Markdown and text.'
/** By file-type's extension. Templates, slide shows and files with macros have the same structure. */
const OFFICE_KINDS: [pattern: RegExp, kind: OfficeKind][] = [
  [/^docx$/, 'docx'],
  [/^xl[st][xm]$/, 'xlsx'],
  [/^p(pt|ps|ot)[xm]$/, 'pptx'],
]
/** The start of a stream's name in an Outlook message, which shares its container with the older Office formats. */
const MSG_STREAM_NAME = Buffer.from('__substg1.0_', 'utf16le')
const EMAIL_HEADERS = /^(?=[\w-]+: )(?:.+\r?\n)*?(content-type:\s*(multipart|text)\/|mime-version:|message-id: *<)/i
const MAX_PREFIX_BYTES = 1_000_000
const HEAD_BYTES = 65_536
// Text may hold a few control characters. Compressed bytes have one in ten.
const MAX_CONTROL_FRACTION = 0.05

/** Formats that are written in text, but whose source isn't what a reader sees. */
const MARKUP: [name: string, pattern: RegExp][] = [
  ['a web page', /^\s*<(!doctype html|html|head|body)\b/i],
  ['XML', /^\s*<(\?xml|svg)\b/],
  ['RTF', /^\{\\rtf/],
  ['PostScript', /^%!PS/],
]

/** Detects the type from the bytes alone, since file names are often wrong or missing. */
export async function detectFileKind(bytes: Buffer): Promise<FileKind> {
  const head = decodeText(bytes.subarray(0, HEAD_BYTES)).replace(/^\uFEFF/, '')
  const start = bytes.subarray(0, MAX_PREFIX_BYTES).indexOf('%PDF-')
  if (start === 0) return { kind: 'pdf', start }
  const controlCount = head.match(/[^\P{Cc}\s\u0080-\u009F]/gu)?.length ?? 0
  const isText = controlCount === 0
  // file-type takes UTF-16's byte-order mark for the start of an MP1 recording.
  const isUtf16 = ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2))
  // Text may begin like a binary format, as "BMW" does like a bitmap.
  const type =
    isText || isUtf16 ? undefined : await (await import('file-type')).fileTypeFromBuffer(bytes).catch(() => undefined)
  if (type && IMAGES.has(type.ext)) return { kind: 'image' }
  // file-type can't identify a truncated TIFF.
  if (type ? type.ext === 'tif' : /^(II[*+]\0|MM\0[*+])/.test(head)) return { kind: 'tiff' }
  if (type?.ext === 'heic') return { kind: 'heic' }
  const office = OFFICE_KINDS.find(([pattern]) => pattern.test(type?.ext ?? ''))
  if (office) return { kind: office[1] }
  if (type?.ext === 'cfb' && bytes.includes(MSG_STREAM_NAME)) return { kind: 'msg' }
  if (type?.ext === 'cfb')
    throw createUnsupportedError('The file is an older Office file, or one that a password locks.')
  if (type && type.ext !== 'xml') throw createUnsupportedError(`The file is of type ${type.ext.toUpperCase()}.`)
  if (start > 0 && (!isText || bytes.subarray(-1024).includes('startxref'))) return { kind: 'pdf', start }
  if (controlCount > MAX_CONTROL_FRACTION * head.length)
    throw createUnsupportedError("The file is of no known type, and isn't text.")
  if (EMAIL_HEADERS.test(head)) return { kind: 'eml' }
  const markup = MARKUP.find(([, pattern]) => pattern.test(head))
  if (markup) throw createUnsupportedError(`The file is ${markup[0]}.`)
  return { kind: 'text' }
}

function createUnsupportedError(cause: string): PinpageError {
  return new PinpageError('unsupported_file', `${cause} ${SUPPORTED}`)
}
