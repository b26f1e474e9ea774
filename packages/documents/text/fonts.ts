import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import fontkit from '@pdf-lib/fontkit'
import { memoize } from 'es-toolkit/function'

/** `advance` is in ems, and so is `outline`, an SVG element whose y axis runs up. */
export type GlyphMetrics = { advance: number; outline(): string }

export function readFontBytes(bold: boolean): Buffer {
  const weight = bold ? '700Bold' : '400Regular'
  return readFileSync(createRequire(import.meta.url).resolve(`@expo-google-fonts/arimo/${weight}/Arimo_${weight}.ttf`))
}

export const getGlyphLookup = memoize((bold: boolean) => {
  const font = fontkit.create(readFontBytes(bold))
  return memoize((character: string): GlyphMetrics => {
    const glyph = font.glyphForCodePoint(character.codePointAt(0)!)
    return {
      advance: glyph.advanceWidth / font.unitsPerEm,
      outline: () => `<path transform="scale(${1 / font.unitsPerEm})" d="${glyph.path.toSVG()}"/>`,
    }
  })
})

/** In ems. */
export function measureText(text: string, bold: boolean): number {
  const getGlyph = getGlyphLookup(bold)
  let width = 0
  for (const character of text) width += getGlyph(character).advance
  return width
}
