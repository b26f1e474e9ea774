import fontkit from '@pdf-lib/fontkit'
import { degrees, PDFDocument, type PDFPage, StandardFonts } from 'pdf-lib'
import type { Box } from '../../core/page.ts'
import { LETTER_PAGE } from '../format.ts'
import type { Size } from '../geometry.ts'
import { measureText, readFontBytes } from '../text/fonts.ts'

/** `x` and `y` are where the baseline starts, in points from the page's top left. `angle` is clockwise, in degrees. */
export type Text = { text: string; x: number; y: number; size?: number; bold?: boolean; angle?: number }

const SIZE = 12

/** Lines of text, one under another. */
export function layOutLines(texts: string[], { x = 72, y = 100, size = SIZE } = {}): Text[] {
  return texts.map((text, index) => ({ text, x, y: y + index * 2 * size, size }))
}

/** The box of `part` of a horizontal text. */
export function getTextBox(
  { text, x, y, size = SIZE, bold = false }: Text,
  part = text,
  page: Size = LETTER_PAGE,
): Box {
  return {
    left: (x + size * measureText(text.slice(0, text.indexOf(part)), bold)) / page.width,
    top: (y - 0.8 * size) / page.height,
    width: (size * measureText(part, bold)) / page.width,
    height: size / page.height,
  }
}

export type PdfOptions = { size?: Size; edit?: (page: PDFPage, index: number) => unknown }

/** The same pages always give the same bytes. `edit` adds to a page what isn't text. */
export async function createTestPdf(
  pages: Text[][],
  { size = LETTER_PAGE, edit }: PdfOptions = {},
): Promise<Uint8Array> {
  const pdf = await PDFDocument.create({ updateMetadata: false })
  // Helvetica has Arimo's widths and needs no embedding, but only has the letters of Western Europe.
  const isWestern = pages.flat().every(({ text }) => /^[ -~\u00A0-\u00FF€•–—‘’“”]*$/.test(text))
  pdf.registerFontkit(fontkit)
  const regular = await pdf.embedFont(isWestern ? StandardFonts.Helvetica : readFontBytes(false))
  const boldFont = await pdf.embedFont(isWestern ? StandardFonts.HelveticaBold : readFontBytes(true))
  for (const [index, texts] of pages.entries()) {
    const page = pdf.addPage([size.width, size.height])
    for (const { text, x, y, size: type = SIZE, bold, angle = 0 } of texts) {
      page.drawText(text, {
        x,
        y: size.height - y,
        size: type,
        font: bold ? boldFont : regular,
        rotate: degrees(-angle),
      })
    }
    await edit?.(page, index)
  }
  return pdf.save({ useObjectStreams: false })
}
