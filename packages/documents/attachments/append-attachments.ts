import { PinpageError } from '../../core/errors.ts'
import { LIMITS } from '../../core/limits.ts'
import { UNREAD_CONTENT_WARNINGS } from '../../core/unread-content.ts'
import { DamagedPageError, type Format } from '../format.ts'
import { checkLimit, DOCUMENT_LIMITS } from '../limits.ts'
import type { Attachment } from './attachment.ts'

/** The totals for the outermost file, which all of its nested files share. */
type Usage = { fileCount: number; byteCount: number }
type Part = { format: Format; name?: string }

/** In pixels. A smaller picture in the body is a logo, an icon or a signature. */
const MIN_PICTURE_SIZE = { short: 150, long: 400 }
const MAX_NAMED_FAILURES = 10

/** Takes ownership of `format`, and appends the pages of its attachments. One that can't be read gets a warning. */
export async function appendAttachments(
  format: Format,
  openFile: (bytes: Uint8Array) => Promise<Format>,
): Promise<Format> {
  if (!format.readAttachments) return format
  const parts: Part[] = [{ format }]
  const warnings: string[] = []
  const failures: string[] = []
  const usage: Usage = { fileCount: 0, byteCount: 0 }

  async function openAttachments(parent: Format, path: readonly string[]): Promise<void> {
    const maxBytes = DOCUMENT_LIMITS.attachmentBytes - usage.byteCount
    for (const attachment of (await parent.readAttachments?.(maxBytes)) ?? []) {
      if (attachment.isInline && (await isSmallPicture(attachment))) {
        if (attachment.warningIfSkipped) warnings.push(attachment.warningIfSkipped)
        continue
      }
      const childPath = [...path, attachment.name.replace(/[\s\p{Cc}]+/gu, ' ').slice(0, 200)]
      const name = childPath.join(' > ')
      try {
        const child = await openFile(reserveAttachment(attachment, childPath.length, usage))
        const pageCount = parts.reduce((sum, part) => sum + part.format.pageCount, child.pageCount)
        if (pageCount > LIMITS.pages) await child.close()
        checkLimit('With it, the document', pageCount, LIMITS.pages, 'pages')
        parts.push({ format: child, name })
        await openAttachments(child, childPath)
      } catch (error) {
        const isPermanent = error instanceof DamagedPageError || (error instanceof PinpageError && !error.retryable)
        if (!isPermanent) throw error
        failures.push(`"${name}" isn't read: ${error.message.split(' pinpage reads ')[0]!.replace(/\.?$/, '.')}`)
      }
    }
  }

  await openAttachments(format, []).catch(async (error: unknown) => {
    await closeParts(parts)
    throw error
  })
  if (failures.length > 0) warnings.push(UNREAD_CONTENT_WARNINGS.someAttachments)
  return joinParts(parts, [...warnings, ...failures.slice(0, MAX_NAMED_FAILURES)])
}

/** Adds `attachment` to `usage` and returns its bytes. Throws if that exceeds a limit. */
function reserveAttachment({ bytes }: Attachment, depth: number, usage: Usage): Uint8Array {
  checkLimit('The attachment', depth, DOCUMENT_LIMITS.attachmentDepth, 'levels of nesting')
  checkLimit('With it, the document', ++usage.fileCount, DOCUMENT_LIMITS.attachmentCount, 'attachments')
  if (!bytes) throw new DamagedPageError("it is a link, is damaged or exceeds the attachments' size limit")
  checkLimit(
    'With it, the document',
    usage.byteCount + bytes.length,
    DOCUMENT_LIMITS.attachmentBytes,
    'bytes of attachments',
  )
  usage.byteCount += bytes.length
  return bytes
}

async function isSmallPicture({ bytes }: Attachment): Promise<boolean> {
  const { default: sharp } = await import('sharp')
  const size = bytes?.length
    ? await sharp(bytes)
        .metadata()
        .catch(() => undefined)
    : undefined
  if (!size) return false
  const { width, height } = size
  return Math.min(width, height) < MIN_PICTURE_SIZE.short || Math.max(width, height) < MIN_PICTURE_SIZE.long
}

function joinParts(parts: readonly Part[], warnings: readonly string[]): Format {
  const pages = parts.flatMap((part) =>
    Array.from({ length: part.format.pageCount }, (_, index) => ({ ...part, partPage: index + 1 })),
  )
  return {
    pageCount: pages.length,
    locked: parts[0]!.format.locked,
    warnings: [...new Set([...parts.flatMap(({ format }) => format.warnings), ...warnings])],
    // Opening the file unpacks and opens every attachment.
    isTypeset: parts.length > 1 || parts[0]!.format.isTypeset,
    async readPage(page) {
      const { format, name, partPage } = pages[page - 1]!
      const content = await format.readPage(partPage)
      if (!name) return content
      // The pages that pinpage typesets have no counterpart in the attached file.
      const attachmentPage = !format.isTypeset && format.pageCount > 1 && { attachmentPage: partPage }
      return { ...content, source: { ...content.source, attachment: name, ...attachmentPage } }
    },
    getTextAngle: (page) => pages[page - 1]!.format.getTextAngle(pages[page - 1]!.partPage),
    renderRegion: (page, ...options) => pages[page - 1]!.format.renderRegion(pages[page - 1]!.partPage, ...options),
    close: () => closeParts(parts),
  }
}

async function closeParts(parts: readonly Part[]): Promise<void> {
  await Promise.all(parts.map(({ format }) => format.close()))
}
