import type { Attachment } from 'postal-mime'

export type MailFile = { name: string; bytes: Uint8Array }

/** `inline` are images in the body, which may be screenshots or banners. */
export type MailFiles = { attached: MailFile[]; inline: MailFile[] }

const IGNORED_MIME_TYPES =
  /^application\/(?:(?:x-)?pkcs7-signature|pgp-(?:signature|keys)|ics)$|^text\/(?:calendar|(?:x-)?vcard)$/
const IGNORED_FILE_NAMES = /\.(?:p7s|vcf|ics)$|^ATT\d+\.(?:txt|html?)$/i
// Forwarding turns a signature's images into attachments, with names that mail clients generate.
const SIGNATURE_IMAGE_NAMES = /^(?:image\d{3}\.|outlook-)|logo/i

// In pixels.
const MIN_INLINE_SIZE = { short: 300, long: 500 }
const MIN_PAGE_SIZE = { short: 600, long: 800 }

/** Classifies a message's parts by their content. Logos, cards and signatures are dropped. */
export async function classifyAttachments(attachments: readonly Attachment[]): Promise<MailFiles> {
  const files: MailFiles = { attached: [], inline: [] }
  for (const [index, attachment] of attachments.entries()) {
    const file = { name: attachment.filename || `Attachment ${index + 1}`, bytes: getAttachmentBytes(attachment) }
    if (IGNORED_MIME_TYPES.test(attachment.mimeType) || IGNORED_FILE_NAMES.test(file.name)) continue
    const size = mayBeSignatureImage(attachment) ? await readImageSize(file.bytes) : undefined
    const isAtLeast = (minimum: typeof MIN_PAGE_SIZE): boolean =>
      !size || (size.short >= minimum.short && size.long >= minimum.long)
    if (isAtLeast(MIN_PAGE_SIZE)) files.attached.push(file)
    else if (isAtLeast(MIN_INLINE_SIZE)) files.inline.push(file)
  }
  return files
}

export function getAttachmentBytes({ content }: Attachment): Uint8Array {
  return new Uint8Array(content as ArrayBuffer)
}

function mayBeSignatureImage({ disposition, related, filename }: Attachment): boolean {
  return disposition !== 'attachment' || Boolean(related) || SIGNATURE_IMAGE_NAMES.test(filename ?? '')
}

/** Undefined for a file that isn't an image, such as a PDF that Apple Mail sent inline. */
async function readImageSize(bytes: Uint8Array): Promise<{ short: number; long: number } | undefined> {
  const { default: sharp } = await import('sharp')
  try {
    const { width, height } = await sharp(bytes).metadata()
    return { short: Math.min(width, height), long: Math.max(width, height) }
  } catch {
    return undefined
  }
}
