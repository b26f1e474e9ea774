import { strFromU8, type Unzipped, unzipSync, zipSync } from 'fflate'
import { DomUtils, parseDocument } from 'htmlparser2'
import { PinpageError } from '../../core/errors.ts'
import { checkLimit, DOCUMENT_LIMITS } from '../limits.ts'

/** Calls `convert` on an Office file's XML parts. Any error but a `PinpageError` is reported as a damaged file of `type`. */
export async function convertOfficeFile<T>(
  bytes: Uint8Array,
  type: string,
  convert: (parts: Unzipped) => Promise<T>,
): Promise<T> {
  try {
    return await convert(unpackXml(bytes, type))
  } catch (cause) {
    if (cause instanceof PinpageError) throw cause
    throw new PinpageError('damaged_file', `The ${type} file is damaged or cut short, and can't be opened.`, { cause })
  }
}

/** An uncompressed archive of `parts`, for libraries that would unpack the original with no limit. */
export function packArchive(parts: Record<string, Uint8Array>): Uint8Array<ArrayBuffer> {
  return zipSync(parts, { level: 0 }) as Uint8Array<ArrayBuffer>
}

/** The attributes of each element of `part` that is named `tagName`. */
export function readAttributes(part: Uint8Array, tagName: string): Record<string, string>[] {
  const document = parseDocument(strFromU8(part), { xmlMode: true })
  return DomUtils.getElementsByTagName(tagName, document).map(({ attribs }) => attribs)
}

/** fflate writes no more of a part than the size that the archive states for it. */
function unpackXml(bytes: Uint8Array, type: string): Unzipped {
  let total = 0
  return unzipSync(bytes, {
    filter({ name, originalSize, size }) {
      if (!/\.(xml|rels)$/i.test(name)) return false
      total += Math.max(originalSize, size)
      checkLimit(`The ${type} file's XML, once unpacked,`, total, DOCUMENT_LIMITS.textBytes, 'bytes')
      return true
    },
  })
}
