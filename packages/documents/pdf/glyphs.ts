import { composeTransforms, createRotation, type Transform, transformFrame, transformPoint } from '../geometry.ts'
import { decodeGlyph } from './decode-glyphs.ts'
import type { Glyph, Style } from './glyph.ts'
import type { LoadedPage } from './loaded-page.ts'
import { outputPointer, pdfium, readDoubleOutput, readFloatOutput, readFrameOutput, readText } from './pdfium.ts'

type Font = { bold: boolean; ems: number; glyphs: number }
type TextObject = { style: Style; font: Font; toUnrotated: Transform }

const RENDER_MODE = { fillAndStroke: 2, invisible: 3 }
const BOLD_NAME = /bold|black|heavy|demi|[-,]bd|-medi$|^(\w{6}\+)?(cm|sf|ec)(ss)?bx/i

export function readGlyphs(page: LoadedPage): Glyph[] {
  const text = pdfium.FPDFText_LoadPage(page.handle)
  const objects = new Map<number, TextObject>()
  const fonts = new Map<number, Font>()
  const glyphs: Glyph[] = []
  let space: Glyph['space']
  for (let index = 0, count = pdfium.FPDFText_CountChars(text); index < count; index++) {
    const code = pdfium.FPDFText_GetUnicode(text, index)
    const character = decodeGlyph(code, code === 2 && pdfium.FPDFText_IsHyphen(text, index) === 1)
    if (character === ' ') {
      if (pdfium.FPDFText_IsGenerated(text, index) !== 1) space = 'typed'
      else if (code === 32) space ??= 'inferred'
      continue
    }
    const handle = pdfium.FPDFText_GetTextObject(text, index)
    if (!handle || !character) continue
    if (!objects.has(handle)) objects.set(handle, readObject(page, text, index, handle, fonts))
    const { style, font, toUnrotated } = objects.get(handle)!
    pdfium.FPDFText_GetCharOrigin(text, index, outputPointer, outputPointer + 8)
    const origin = transformPoint(toUnrotated, readDoubleOutput(0), readDoubleOutput(1))
    pdfium.FPDFText_GetLooseCharBox(text, index, outputPointer)
    const box = transformFrame(toUnrotated, readFrameOutput())
    if (!(style.size > 0 && Number.isFinite(box.right + origin.x + origin.y))) continue
    const end = Math.max(box.right, origin.x)
    glyphs.push({ text: character, start: origin.x, end, baseline: origin.y, style, space })
    font.ems += (end - origin.x) / style.size
    font.glyphs++
    space = undefined
  }
  pdfium.FPDFText_ClosePage(text)
  for (const object of objects.values()) correctSize(object)
  return glyphs
}

function readObject(
  page: LoadedPage,
  text: number,
  index: number,
  handle: number,
  fonts: Map<number, Font>,
): TextObject {
  const fontHandle = pdfium.FPDFTextObj_GetFont(handle)
  if (!fonts.has(fontHandle)) {
    const name = readText((buffer, bytes) => pdfium.FPDFFont_GetBaseFontName(fontHandle, buffer, bytes), 'utf8')
    fonts.set(fontHandle, { bold: BOLD_NAME.test(name), ems: 0, glyphs: 0 })
  }
  const font = fonts.get(fontHandle)!
  const nominal = pdfium.FPDFText_GetFontSize(text, index)
  const mode = pdfium.FPDFTextObj_GetTextRenderMode(handle)
  pdfium.FPDFText_GetMatrix(text, index, outputPointer)
  const [a, b, c, d] = composeTransforms(
    [readFloatOutput(0), readFloatOutput(1), readFloatOutput(2), readFloatOutput(3), 0, 0],
    page.toDisplay,
  )
  const angle = Math.round(Math.atan2(b * nominal + 0, a * nominal) * 1e4) / 1e4 + 0
  const size = Math.abs((nominal * (a * d - b * c)) / Math.hypot(a, b))
  const bold = font.bold || mode === RENDER_MODE.fillAndStroke
  const style = { object: handle, font: fontHandle, size, angle, bold, invisible: mode === RENDER_MODE.invisible }
  return { style, font, toUnrotated: composeTransforms(page.toDisplay, createRotation(-angle)) }
}

/** A Type 3 font may draw at any scale, whatever its stated size. Real letters are about half an em wide. */
function correctSize({ style, font }: TextObject): void {
  const width = font.ems / font.glyphs
  if (!style.invisible && (width > 2.5 || (width > 0 && width < 0.1))) style.size *= 2 * width
}
