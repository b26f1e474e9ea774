// Renders the question as in Pix2Struct's training. Arimo has the metrics of Arial, which can't be shipped.

import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { createLazy } from '../lazy.ts'
import { decodeImage, type Raster } from '../vision/raster.ts'

const COLUMNS = 80
// In pixels.
const FONT_SIZE = 36
const MARGIN = 5
const LEADING = 4

const FONT = '@expo-google-fonts/arimo/400Regular/Arimo_400Regular.ttf'
const loadFont = createLazy(async () => {
  const { default: fontkit } = await import('@pdf-lib/fontkit')
  return fontkit.create(await readFile(createRequire(import.meta.url).resolve(FONT)))
})

/** Draws the font's outlines, so that the result doesn't depend on system fonts. */
export async function drawBanner(question: string): Promise<Raster> {
  const font = await loadFont()
  const scale = FONT_SIZE / font.unitsPerEm
  const ascent = Math.ceil(font.ascent * scale)
  const paths: string[] = []
  let [right, bottom] = [0, 0]
  for (const [row, line] of wrapText(question).entries()) {
    const baseline = ascent + row * (ascent + LEADING)
    const { glyphs, positions } = Reflect.apply(font.layout, font, [line, { liga: false }, 'latn']) as ReturnType<
      typeof font.layout
    >
    let penX = 0
    for (const [index, glyph] of glyphs.entries()) {
      const transform = `translate(${MARGIN + Math.round(penX)} ${MARGIN + baseline}) scale(${scale} ${-scale})`
      paths.push(`<path transform="${transform}" d="${glyph.path.toSVG()}"/>`)
      penX += positions[index]!.xAdvance * scale
      bottom = Math.max(bottom, baseline + Math.max(Math.floor(-glyph.bbox.minY * scale + 0.6), 0))
    }
    right = Math.max(right, Math.round(penX))
  }
  const size = `width="${right + 2 * MARGIN}" height="${bottom + 2 * MARGIN}"`
  return decodeImage(Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" ${size}>${paths.join('')}</svg>`))
}

/** Wraps as Python's textwrap does: at spaces, after a hyphen within a word, and inside a word longer than a line. */
export function wrapText(text: string): string[] {
  const chunks = text
    .trim()
    .replace(/\s+/g, ' ')
    .split(/( )|(?<=\p{L}{2}-)(?=\p{L}{2})/u)
  const lines = ['']
  for (let chunk of chunks.filter(Boolean)) {
    while (lines.at(-1)!.length + chunk.length > COLUMNS) {
      const remainingWidth = chunk.length > COLUMNS ? COLUMNS - lines.at(-1)!.length : 0
      lines.push(lines.pop() + chunk.slice(0, remainingWidth), '')
      chunk = chunk.slice(remainingWidth).trimStart()
    }
    lines.push(lines.pop() + chunk)
  }
  return lines.map((line) => line.trimEnd())
}
