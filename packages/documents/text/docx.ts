import { escape as escapeHtml } from 'es-toolkit/string'
import { strFromU8, type Unzipped } from 'fflate'
import { DomUtils, parseDocument } from 'htmlparser2'
import mammoth from 'mammoth'
import { convertOfficeFile, packArchive } from '../office/archive.ts'
import { insertListNumbers } from './docx-numbering.ts'
import { type DocxPictures, readPictures } from './docx-pictures.ts'

const STYLES = ["p[style-name='Title'] => h1:fresh", "br[type='page'] => hr.page"]

export function docxToHtml(bytes: Uint8Array): Promise<DocxPictures & { html: string }> {
  return convertOfficeFile(bytes, 'DOCX', async (parts) => {
    const buffer = Buffer.from(packArchive(insertListNumbers(parts)))
    const convertImage = mammoth.images.imgElement(async () => ({ src: '' }))
    const { value } = await mammoth.convertToHtml({ buffer }, { styleMap: STYLES, convertImage })
    // Only the lists of footnotes and endnotes, whose items have an id, still need numbers.
    const body = value.replaceAll(/<ol>(?!<li id=)/g, '<ol type="none">')
    const html = extractMarginText(parts, 'header') + body + extractMarginText(parts, 'footer')
    return { html, ...readPictures(bytes, parts) }
  })
}

/** Mammoth omits headers and footers, where letters and invoices keep names and numbers. Each line is given once. */
function extractMarginText(parts: Unzipped, kind: 'header' | 'footer'): string {
  const lines = Object.entries(parts)
    .filter(([name]) => name.startsWith(`word/${kind}`))
    .flatMap(([, xml]) => DomUtils.getElementsByTagName('w:p', parseDocument(strFromU8(xml), { xmlMode: true })))
    .filter((paragraph) => DomUtils.getElementsByTagName('w:p', paragraph.children).length === 0)
    .map((paragraph) =>
      DomUtils.getElementsByTagName((name) => /^w:(t|tab|br)$/.test(name), paragraph)
        .map((element) => (element.name === 'w:t' ? DomUtils.textContent(element) : '\t'))
        .join('')
        .trim(),
    )
  return [...new Set(lines)].map((line) => `<p>${escapeHtml(line)}</p>`).join('')
}
