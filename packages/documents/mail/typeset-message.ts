import { DomUtils, parseDocument } from 'htmlparser2'
import { PinpageError } from '../../core/errors.ts'
import { UNREAD_CONTENT_WARNINGS } from '../../core/unread-content.ts'
import { cleanText, normaliseText } from '../text/clean-text.ts'
import { parseHtmlRows } from '../text/html-rows.ts'
import { parsePlainRows } from '../text/plain-rows.ts'
import { BODY_SIZE, type Row, typesetRows } from '../text/typeset.ts'
import { createTypesetDocument, type TypesetDocument } from '../text/typeset-document.ts'
import type { Message } from './message.ts'

const HIDDEN_STYLE = /display\s*:\s*none/i

/** The main headers, the attachments' names and the body. The attachments are returned unopened. */
export async function typesetMessage(bytes: Uint8Array, kind: 'eml' | 'msg'): Promise<TypesetDocument> {
  const { headers, attachments, hasUnreadBody, ...body } = await parseMessage(bytes, kind)
  const names = attachments.filter(({ isInline }) => !isInline).map(({ name }) => name)
  const lines = Object.entries({ ...headers, Attachments: names.join(', ') })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}: ${value!.replace(/\s+/g, ' ')}`)
  const bodyRows = parseBodyRows(body)
  if (bodyRows[0]) bodyRows[0].spaceBefore = 2 * BODY_SIZE
  const pages = typesetRows([...parsePlainRows(cleanText(lines.join('\n'))), ...bodyRows])
  const document = createTypesetDocument(pages, 'This email', attachments)
  return hasUnreadBody ? { ...document, warnings: [...document.warnings, UNREAD_CONTENT_WARNINGS.rtfBody] } : document
}

async function parseMessage(bytes: Uint8Array, kind: 'eml' | 'msg'): Promise<Message> {
  const parse = kind === 'eml' ? (await import('./eml.ts')).parseEml : (await import('./msg.ts')).parseMsg
  try {
    return await parse(bytes)
  } catch (cause) {
    throw new PinpageError('damaged_file', "The email is damaged or cut short, and can't be opened.", { cause })
  }
}

/** Prefers the HTML, which mail clients display. The text alternative loses tables, and may be only a link. */
function parseBodyRows({ text = '', html }: Pick<Message, 'text' | 'html'>): Row[] {
  const rows = html ? parseHtmlRows(normaliseText(simplifyHtml(html))) : []
  return rows.length > 0 ? rows : [...parsePlainRows(cleanText(text))]
}

/** Drops hidden elements, and unwraps the tables that only position other tables or a single column. */
function simplifyHtml(html: string): string {
  const document = parseDocument(html)
  const hidden = DomUtils.findAll(
    ({ name, attribs }) => name === 'title' || HIDDEN_STYLE.test(attribs.style ?? ''),
    document,
  )
  for (const element of hidden) DomUtils.removeElement(element)
  const dataElements = new Set(
    DomUtils.getElementsByTagName('table', document)
      .filter((table) => !DomUtils.existsOne(({ name }) => name === 'table', table.children))
      .filter((table) =>
        DomUtils.existsOne(
          (row) => row.name === 'tr' && DomUtils.findAll(isCell, row.children).length > 1,
          table.children,
        ),
      )
      .flatMap((table) => DomUtils.findAll(() => true, [table])),
  )
  for (const element of DomUtils.getElementsByTagName((name) => /^t(able|r|d|h)$/.test(name), document))
    if (!dataElements.has(element)) element.name = 'div'
  return DomUtils.getOuterHTML(document, { encodeEntities: 'utf8' })
}

function isCell({ name }: { name: string }): boolean {
  return name === 'td' || name === 'th'
}
