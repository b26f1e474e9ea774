import type { Box } from '../../core/page.ts'
import { type Format, fitRegion, type Raster } from '../format.ts'
import { toBox } from '../geometry.ts'
import type { PositionedWord } from '../positioned-word.ts'
import { listBorders } from './cell-borders.ts'
import { getGlyphLookup, measureText } from './fonts.ts'
import type { Run, TypesetPage } from './typeset.ts'
import type { TypesetDocument } from './typeset-document.ts'

/** The words come straight from the source, so letters that the font lacks are still read. */
export function openTypesetDocument({ pages, warnings, attachments }: TypesetDocument): Format {
  return {
    pageCount: pages.length,
    locked: false,
    warnings,
    isTypeset: true,
    ...(attachments?.length && { readAttachments: async () => attachments }),
    async readPage(page) {
      const { runs, borders, ...metadata } = pages[page - 1]!
      const rules = borders && listBorders(borders).map((border) => toBox(border, metadata))
      return { ...metadata, origin: 'text', imageShare: 0, words: extractWords(runs), rules }
    },
    getTextAngle: async () => 0,
    renderRegion: (page, region, longestEdge) => renderPage(pages[page - 1]!, region, longestEdge),
    async close() {},
  }
}

function extractWords(runs: readonly Run[]): PositionedWord[] {
  const words: PositionedWord[] = []
  for (const { text: line, x: start, y, size, bold } of runs) {
    let x = start
    for (const text of line.split(' ')) {
      const length = size * measureText(text, bold)
      const last = words.at(-1)
      // A word whose weight changes part-way lies in two runs.
      if (last?.y === y && Math.abs(last.x + last.length - x) < 0.01) {
        last.text += text
        last.length += length
      } else if (text) words.push({ text, x, y, angle: 0, length, size, ...(bold && { bold }) })
      x += length + size * measureText(' ', bold)
    }
  }
  return words
}

/** Draws the letters' outlines, as the machine may have no fonts. */
async function renderPage(page: TypesetPage, region: Box, longestEdge: number): Promise<Raster> {
  const letters = page.runs.flatMap(({ text, x: start, y, size, bold }) => {
    let x = start
    return [...text].map((character) => {
      const { advance, outline } = getGlyphLookup(bold)(character)
      const transform = `matrix(${size} 0 0 ${-size} ${x} ${y})`
      x += size * advance
      return `<g transform="${transform}">${outline()}</g>`
    })
  })
  const { width, height } = fitRegion(page, region, longestEdge)
  const view = [region.left, region.top, region.width, region.height].map(
    (fraction, index) => fraction * (index % 2 ? page.height : page.width),
  )
  const svg = `<svg width="${width}" height="${height}" viewBox="${view.join(' ')}">${letters.join('')}</svg>`
  const { default: sharp } = await import('sharp')
  const data = await sharp(Buffer.from(svg), { unlimited: true }).flatten({ background: 'white' }).raw().toBuffer()
  return { data, width, height, channels: 3 }
}
