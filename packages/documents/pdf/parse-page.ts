import type { Frame } from '../extracted-page.ts'
import type { PageContent } from '../format.ts'
import { getArea, getIntersectionArea, toFrame } from '../geometry.ts'
import { getBounds, getDominantAngle, type PositionedWord } from '../positioned-word.ts'
import { hasFileAttachments, readAnnotations } from './annotations.ts'
import { checkBlankPage } from './damage.ts'
import { UNKNOWN } from './decode-glyphs.ts'
import { readGraphics } from './graphics.ts'
import type { LoadedPage } from './loaded-page.ts'
import { type OcrPlan, planOcr } from './plan-ocr.ts'
import { readRules } from './rules.ts'
import { readMarkup } from './visibility/markup.ts'
import { findOpaqueFrames } from './visibility/opacity.ts'
import { readVisibleGlyphs } from './visibility/visible-glyphs.ts'
import { groupWords } from './words.ts'

export type ParsedPage = PageContent & {
  annotations: PositionedWord[]
  plan?: OcrPlan
  /** Opaque annotations, which a raster for OCR omits. */
  covers: Frame[]
}

export function parsePage(page: LoadedPage): ParsedPage {
  const { width, height } = page
  const graphics = readGraphics(page)
  const markup = readMarkup(page)
  const glyphs = readVisibleGlyphs(page, graphics, markup)
  if (glyphs.length + graphics.paths + graphics.imageShare === 0) checkBlankPage(page)
  const isShown = (word: PositionedWord): boolean => {
    const bounds = getBounds(word)
    return getIntersectionArea(bounds, toFrame(page)) > 0.3 * getArea(bounds)
  }
  const words = groupWords(glyphs).filter(isShown)
  const isLayer = graphics.imageShare > 0 && glyphs.filter((glyph) => glyph.style.invisible).length > glyphs.length / 2
  const plan = planOcr(page, words, graphics, isLayer)
  return {
    width,
    height,
    origin: isLayer ? 'layer' : 'text',
    imageShare: graphics.imageShare,
    ...(hasFileAttachments(page) && { hasAttachments: true }),
    rules: readRules(page, graphics),
    words: words.flatMap(removeUnknownGlyphs),
    annotations: readAnnotations(page, getDominantAngle(words)).filter(isShown),
    plan,
    covers: plan ? findOpaqueFrames(page, graphics, markup.covers) : [],
  }
}

/** An unknown glyph at the edge of a word is most often a bullet or an icon. */
function removeUnknownGlyphs(word: PositionedWord): PositionedWord[] {
  if (!word.text.includes(UNKNOWN)) return [word]
  const known = word.text.replaceAll(UNKNOWN, '')
  if (known.length <= word.text.length / 2) return []
  return [word.text.slice(1, -1).includes(UNKNOWN) ? word : { ...word, text: known }]
}
