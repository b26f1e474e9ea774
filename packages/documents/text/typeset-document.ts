import { decodeText } from '../../core/decode-text.ts'
import { PinpageError } from '../../core/errors.ts'
import { UNREAD_CONTENT_WARNINGS } from '../../core/unread-content.ts'
import type { Attachment } from '../attachments/attachment.ts'
import { CHECKED, UNCHECKED } from '../positioned-word.ts'
import { parseCsvSheet } from '../sheets/csv.ts'
import { typesetSheet } from '../sheets/typeset-sheet.ts'
import { cleanText, normaliseText } from './clean-text.ts'
import { parseHtmlRows } from './html-rows.ts'
import { parsePlainRows } from './plain-rows.ts'
import { type TypesetPage, typesetRows } from './typeset.ts'

export type TypesetDocument = { pages: TypesetPage[]; warnings: string[]; attachments?: Attachment[] }

/** A heading, a code fence, bold type, a link, a task or the rule under a table's head. */
const MARKDOWN =
  /^#{1,6} \S|^```|\*\*\w[^*\n]{0,200}\*\*|\]\((?:https?:|[.#])|^[-*] \[[ xX]\] |^\|? ?:?-{3,}:? ?\| ?:?-{3}/m

// The parser can take hundreds of bytes for each character. A longer file is more likely a log, and is typeset as plain text.
const MAX_MARKDOWN_LENGTH = 2_000_000

export async function typesetText(bytes: Uint8Array): Promise<TypesetDocument> {
  const text = cleanText(decodeText(bytes))
  const sheet = parseCsvSheet(text)
  if (sheet) return createTypesetDocument(typesetSheet(sheet), 'This CSV file')
  if (text.length > MAX_MARKDOWN_LENGTH || !MARKDOWN.test(text))
    return createTypesetDocument(typesetRows(parsePlainRows(text)), 'This text file')
  const { default: markdownIt } = await import('markdown-it')
  const withCheckBoxes = text.replace(
    /^( {0,40}[-*] )\[([ xX])\] /gm,
    (_, item, mark) => `${item}${mark === ' ' ? UNCHECKED : CHECKED} `,
  )
  // Raw HTML is off, as it would swallow text such as <name>. Breaks are on, as a line is often a label and its value.
  const html = markdownIt({ breaks: true }).render(withCheckBoxes)
  return createTypesetDocument(typesetRows(parseHtmlRows(html)), 'This Markdown file')
}

export async function typesetDocx(bytes: Uint8Array): Promise<TypesetDocument> {
  const { html, pictures, hasUnreadPictures } = await (await import('./docx.ts')).docxToHtml(bytes)
  const unread = UNREAD_CONTENT_WARNINGS.wordPictures
  const rows = parseHtmlRows(normaliseText(html))
  if (rows.length === 0 && pictures.length === 0 && hasUnreadPictures)
    throw new PinpageError('unsupported_file', unread)
  const document = createTypesetDocument(typesetRows(rows), 'This Word file', pictures)
  return hasUnreadPictures ? { ...document, warnings: [...document.warnings, unread] } : document
}

export function createTypesetDocument(
  pages: TypesetPage[],
  subject: string,
  attachments: Attachment[] = [],
): TypesetDocument {
  if (!pages[0]?.runs.length && attachments.length === 0) throw new PinpageError('empty_file', 'The file has no text.')
  return {
    pages,
    attachments,
    warnings: [`${subject} was set into pages by pinpage, so page numbers and boxes refer to those pages.`],
  }
}
