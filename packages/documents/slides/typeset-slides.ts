import { mapValues } from 'es-toolkit/object'
import { strFromU8, strToU8, type Unzipped } from 'fflate'
// The package's `main` is a UMD file, which exports nothing under Node.
import { parse as parsePptx } from 'pptxtojson/dist/index.js'
import { UNREAD_CONTENT_WARNINGS } from '../../core/unread-content.ts'
import { LETTER_PAGE } from '../format.ts'
import { convertOfficeFile, packArchive, readAttributes } from '../office/archive.ts'
import { normaliseText } from '../text/clean-text.ts'
import { parseHtmlRows } from '../text/html-rows.ts'
import { MARGIN, type TypesetPage, typesetRows } from '../text/typeset.ts'
import type { TypesetDocument } from '../text/typeset-document.ts'
import { convertSlideToHtml } from './slide-html.ts'

/** The parser copies an entity to its HTML as it is. */
const LINE_BREAK = '&#10;'
const MIN_PAGE_HEIGHT = (LETTER_PAGE.width * 9) / 16
/** Pictures, embedded files, and the charts whose categories the parser doesn't return. */
const UNREAD_CONTENT: [path: RegExp, content: RegExp][] = [
  [/^ppt\/slides\/_rels\//, /\/relationships\/(image|chartEx|oleObject|package)["']/],
  [/^ppt\/charts\//, /<c:(scatterChart|bubbleChart|multiLvlStrRef)>/],
]

/** A page for each slide, which is as tall as its text needs. */
export function typesetSlides(bytes: Uint8Array): Promise<TypesetDocument> {
  return convertOfficeFile(bytes, 'PPTX', async (parts) => {
    const { slides } = await parsePptx(packArchive(mapValues(parts, replaceLineBreaks)).buffer, { imageMode: 'none' })
    const pages = getSlideOrder(parts).map((slideIndex, index): TypesetPage => {
      const rows = parseHtmlRows(normaliseText(convertSlideToHtml(slides[slideIndex]!).replaceAll(LINE_BREAK, '<br>')))
      const { runs, width, borders } = typesetRows(rows, Number.POSITIVE_INFINITY)[0]!
      const height = Math.ceil(Math.max(MIN_PAGE_HEIGHT, (runs.at(-1)?.y ?? 0) + MARGIN))
      return { runs, width, height, borders, source: { slide: index + 1 } }
    })
    const hasPictures = Object.entries(parts).some(([name, xml]) =>
      UNREAD_CONTENT.some(([path, content]) => path.test(name) && content.test(strFromU8(xml))),
    )
    const warnings = ["These slides' text was laid out by pinpage, so boxes refer to pinpage's page images."]
    return { pages, warnings: hasPictures ? [...warnings, UNREAD_CONTENT_WARNINGS.slidePictures] : warnings }
  })
}

/** The parser drops a paragraph's first line break, which joins two words, so each becomes a text run. */
function replaceLineBreaks(part: Uint8Array): Uint8Array {
  const xml = strFromU8(part)
    .replace(/<a:br\s*\/>/g, '<a:br></a:br>')
    .replaceAll('<a:br>', '<a:r>')
    .replaceAll('</a:br>', `<a:t>${LINE_BREAK}</a:t></a:r>`)
  return strToU8(xml)
}

/** The indexes of the parser's slides in presentation order. It sorts them by file name, which moving a slide may not change. */
function getSlideOrder(parts: Unzipped): number[] {
  const parseFileNumber = (path = ''): number => Number(/(\d+)\.xml$/.exec(path)?.[1])
  const fileNumbers = readAttributes(parts['[Content_Types].xml']!, 'Override')
    .filter(({ ContentType }) => ContentType?.endsWith('.slide+xml'))
    .map(({ PartName }) => parseFileNumber(PartName))
    .sort((a, b) => a - b)
  const relationships = readAttributes(parts['ppt/_rels/presentation.xml.rels']!, 'Relationship')
  const targets = new Map(relationships.map(({ Id, Target }) => [Id, Target]))
  return readAttributes(parts['ppt/presentation.xml']!, 'p:sldId').map((slide) =>
    fileNumbers.indexOf(parseFileNumber(targets.get(slide['r:id']))),
  )
}
