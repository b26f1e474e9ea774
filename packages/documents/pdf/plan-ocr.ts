import { clamp } from 'es-toolkit/math'
import type { Box } from '../../core/page.ts'
import type { Frame } from '../extracted-page.ts'
import type { Size } from '../geometry.ts'
import { getArea, getIntersectionArea, toBox, toFrame, unionFrames } from '../geometry.ts'
import { getBounds, type PositionedWord } from '../positioned-word.ts'
import { seemsGarbled } from './garbled.ts'
import type { Graphics, ImageRegion } from './graphics.ts'

/**
 * A part of a page that may show words which its text lacks.
 * `garbled`: the text may be wrong. `bare`: there is almost no text. `picture`: there is, but an image may be a scan.
 */
export type OcrPlan = { reason: 'garbled' | 'bare' | 'picture'; region: Box; longestEdge: number }

/** A page number or a scanner's mark has fewer words than this. */
const MIN_TEXT_WORDS = 5
/** A stamp or a watermark has fewer than this. */
const MAX_OVERLAY_WORDS = 40
// As fractions of the page.
const MIN_SCAN_FRACTION = 0.1
const HEADER_OR_FOOTER = 0.1
/** Letters that are drawn as outlines take a path each, or one for a line. */
const PATHS_OF_OUTLINED_TEXT = 100
const PIXELS_PER_POINT = { minScan: 0.9, outlines: 3, maxImage: 300 / 72 }
/** In pixels. */
const RENDER_LIMITS = { minEdge: 800, maxEdge: 12_000, area: 16_000_000 }

export function planOcr(
  page: Size,
  words: PositionedWord[],
  graphics: Graphics,
  isLayer: boolean,
): OcrPlan | undefined {
  const pageFrame = toFrame(page)
  const large = graphics.pictures.filter(
    (picture) => getIntersectionArea(picture, pageFrame) > MIN_SCAN_FRACTION * getArea(pageFrame),
  )
  const maxResolution = Math.max(0, ...large.map((picture) => picture.pixelsPerPoint))
  const createPlan = (reason: OcrPlan['reason'], frame: Frame, pixelsPerPoint: number): OcrPlan => {
    const region = toBox(frame, page)
    const [width, height] = [region.width * page.width, region.height * page.height]
    const scale = Math.min(pixelsPerPoint, Math.sqrt(RENDER_LIMITS.area / (width * height)))
    const longestEdge = clamp(Math.round(scale * Math.max(width, height)), RENDER_LIMITS.minEdge, RENDER_LIMITS.maxEdge)
    return { reason, region, longestEdge }
  }

  if (seemsGarbled(words))
    return createPlan('garbled', pageFrame, (isLayer && maxResolution) || PIXELS_PER_POINT.outlines)
  if (words.length < MIN_TEXT_WORDS) {
    const isDrawn =
      words.length === 0 ? graphics.paths + graphics.imageShare > 0 : graphics.paths > PATHS_OF_OUTLINED_TEXT
    if (!isDrawn && large.length === 0) return undefined
    return createPlan('bare', pageFrame, (graphics.imageShare > 0.5 && maxResolution) || PIXELS_PER_POINT.outlines)
  }
  if (isLayer || large.length === 0) return undefined

  const body = words
    .map(getBounds)
    .filter(({ top, bottom }) => bottom > HEADER_OR_FOOTER * page.height && top < (1 - HEADER_OR_FOOTER) * page.height)
  // A scan may be placed on a page of any size, so its pixels count as well as its resolution.
  const isDetailed = (picture: ImageRegion): boolean =>
    picture.pixelsPerPoint > PIXELS_PER_POINT.minScan || picture.pixelsPerPoint * Math.sqrt(getArea(picture)) > 800
  const unread = large.filter(
    (picture) =>
      isDetailed(picture) && body.filter((word) => getIntersectionArea(word, picture)).length < MAX_OVERLAY_WORDS,
  )
  if (unread.length === 0) return undefined
  return createPlan(
    'picture',
    unread.reduce<Frame>(unionFrames, unread[0]!),
    Math.min(maxResolution, PIXELS_PER_POINT.maxImage),
  )
}
