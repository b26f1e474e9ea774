import { posix } from 'node:path'
import { type Unzipped, unzipSync } from 'fflate'
import { UNREAD_CONTENT_WARNINGS } from '../../core/unread-content.ts'
import type { Attachment } from '../attachments/attachment.ts'
import { DOCUMENT_LIMITS } from '../limits.ts'
import { readAttributes } from '../office/archive.ts'

/** `hasUnreadPictures` also covers charts, SmartArt and embedded files. */
export type DocxPictures = { pictures: Attachment[]; hasUnreadPictures: boolean }

const CONTENT_RELATIONSHIPS = /^word\/_rels\/(document|header|footer|footnotes|endnotes)\d*\.xml\.rels$/
const PICTURE_TYPE = /\/relationships\/(image|chart|chartEx|diagramData|oleObject|package|aFChunk)$/
const RASTER_NAME = /\.(png|jpe?g|gif|tiff?|webp)$/i

/** Unpacks the raster pictures of the DOCX file `bytes`, whose XML is `parts`, up to the limits on attachments. */
export function readPictures(bytes: Uint8Array, parts: Unzipped): DocxPictures {
  const paths = new Set(
    Object.keys(parts)
      .filter((name) => CONTENT_RELATIONSHIPS.test(name))
      .flatMap((name) => readAttributes(parts[name]!, 'Relationship'))
      .filter(({ Type = '' }) => PICTURE_TYPE.test(Type))
      .map(({ Target = '' }) => posix.resolve('/word', Target).slice(1)),
  )
  let [byteCount, fileCount] = [0, 0]
  const files = unzipSync(bytes, {
    filter({ name, originalSize, size }) {
      if (!paths.has(name) || !RASTER_NAME.test(name)) return false
      byteCount += Math.max(originalSize, size)
      return byteCount <= DOCUMENT_LIMITS.attachmentBytes && ++fileCount <= DOCUMENT_LIMITS.attachmentCount
    },
  })
  // Word numbers the files in document order.
  const pictures = Object.entries(files)
    .sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
    .map(([path, picture]) => ({
      name: `picture ${posix.basename(path)}`,
      bytes: picture,
      isInline: true,
      warningIfSkipped: UNREAD_CONTENT_WARNINGS.wordPictures,
    }))
  return { pictures, hasUnreadPictures: pictures.length < paths.size }
}
