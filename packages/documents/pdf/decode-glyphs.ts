import type { Glyph } from './glyph.ts'

/** Replaces a glyph that has no Unicode mapping. */
export const UNKNOWN = '\uFFFD'
export const RIGHT_TO_LEFT = /[\u0590-\u08FF\uFB1D-\uFEFC]/

/** Word processors write Symbol and Wingdings glyphs as private characters. */
const SYMBOLS = new Map([
  [0xf020, ' '],
  [0xf02d, '−'],
  [0xf0b7, '•'],
  [0xf0a7, '•'],
  [0xf0d8, '•'],
  [0xf0fc, '✓'],
  [0xf0a8, '☐'],
  [0xf06f, '☐'],
  [0xf078, '☒'],
  [0xf0fd, '☒'],
  [0xf0fe, '☑'],
  [0xad, '-'],
])

const ACCENTS = new Map(
  Object.entries({
    '`': '\u0300',
    '´': '\u0301',
    ˆ: '\u0302',
    '˜': '\u0303',
    '¯': '\u0304',
    '˘': '\u0306',
    '˙': '\u0307',
    '¨': '\u0308',
    '˚': '\u030A',
    '˝': '\u030B',
    ˇ: '\u030C',
    '¸': '\u0327',
    '˛': '\u0328',
  }),
)

/** One space for every kind of white space, and nothing for a character with no width. */
export function decodeGlyph(code: number, isLineEndHyphen: boolean): string {
  if (code >= 32 && code < 127) return String.fromCharCode(code)
  if (isLineEndHyphen) return '-'
  const text = SYMBOLS.get(code) ?? (code <= 0x10ffff ? String.fromCodePoint(code) : UNKNOWN)
  if (/\p{Cf}/u.test(text)) return ''
  if (/\s/.test(text)) return ' '
  if (/[\p{Cc}\p{Co}\p{Cn}]/u.test(text)) return UNKNOWN
  return /[\uFB00-\uFB06]/.test(text) ? text.normalize('NFKC') : text
}

/** TeX and similar programs draw an accent as a glyph of its own, over the letter before or after it. */
export function attachAccents(glyphs: readonly Glyph[]): Glyph[] {
  return glyphs.filter((glyph, index) => {
    const mark = ACCENTS.get(glyph.text)
    if (!mark) return true
    const middle = (glyph.start + glyph.end) / 2
    const next = glyphs[index + 1]
    const letter = [next, glyphs[index - 1]].find(
      (other) =>
        other &&
        other.start < middle &&
        middle < other.end &&
        Math.abs(other.baseline - glyph.baseline) < other.style.size / 2 &&
        /^[\p{Ll}\p{Lu}]/u.test(other.text),
    )
    if (!letter) return true
    letter.text = letter.text.replace('ı', 'i') + mark
    if (letter === next) letter.space = glyph.space
    return false
  })
}

export function decodeWord(glyphs: readonly Glyph[]): string {
  let text = ''
  for (const glyph of glyphs) text += glyph.text
  if (/^[ -~]*$/.test(text)) return text
  const isInDrawingOrder = RIGHT_TO_LEFT.test(text) && !/[a-z\d]/i.test(text) && glyphs[0]!.start < glyphs.at(-1)!.start
  if (isInDrawingOrder) text = glyphs.reduceRight((reversed, glyph) => reversed + glyph.text, '')
  return text.replace(/\p{Cs}/gu, UNKNOWN).normalize('NFC')
}
