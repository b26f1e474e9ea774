import { partition } from 'es-toolkit/array'
import type { Frame } from '../../extracted-page.ts'
import { getArea, getHeight, getWidth, unionFrames } from '../../geometry.ts'
import type { Glyph } from '../glyph.ts'
import { type Graphics, OBJECT, type Shape } from '../graphics.ts'
import type { LoadedPage } from '../loaded-page.ts'
import { memory, outputPointer, pdfium, readFloatOutput, readIntOutput } from '../pdfium.ts'
import { type GlyphIndex, getCoreFrame } from './glyph-index.ts'
import { type Cover, createOpacityTest, MAX_BLACK_INTENSITY, withEmptyPage } from './opacity.ts'

type Candidate = Omit<Cover, 'frame'> & { glyphs: Glyph[] }

/** In points. */
const MIN_COVER_EDGE = 3
/** Each cover is rendered twice, so only those over the most glyphs are tested. */
const MAX_COVERS = 200
/** `minArea` is in square points. */
const COARSE_TEST = { minArea: 10_000, pixelsPerPoint: 0.4 }
const MIN_SCAN_SHARE = 0.5
const MAX_PATCH_PIXELS = 250_000
const RENDER_MODE_FILL = 0
/** Out of 255. */
const MIN_OPAQUE_ALPHA = 230

/** The glyphs under an opaque shape or annotation, and black glyphs on a black shape. */
export function findCoveredGlyphs(
  page: LoadedPage,
  graphics: Graphics,
  annotations: readonly Frame[],
  findGlyphs: GlyphIndex,
): Glyph[] {
  const candidates = findShapeCandidates(graphics, findGlyphs)
    .concat(annotations.map((frame) => ({ glyphs: findGlyphs(frame) })))
    .filter(({ glyphs }) => glyphs.length > 0)
    .sort((a, b) => b.glyphs.length - a.glyphs.length)
    .slice(0, MAX_COVERS)
  if (candidates.length === 0) return []
  return withEmptyPage(graphics, () =>
    candidates.flatMap(({ glyphs, ...cover }) => {
      const cores = glyphs.map(getCoreFrame)
      const { left, top, right, bottom } = cores.reduce(unionFrames)
      const frame = { left: left - 1, top: top - 1, right: right + 1, bottom: bottom + 1 }
      // Most large candidates are outlines or watermarks, which a coarse rendering rules out.
      if (getArea(frame) > COARSE_TEST.minArea) {
        const mayHide = createOpacityTest(page, { ...cover, frame }, COARSE_TEST.pixelsPerPoint)
        if (!cores.some(mayHide)) return []
      }
      const hides = createOpacityTest(page, { ...cover, frame })
      return glyphs.filter((_, index) => hides(cores[index]!))
    }),
  )
}

function findShapeCandidates({ objects, shapes, imageShare }: Graphics, findGlyphs: GlyphIndex): Candidate[] {
  const areas = shapes.filter(isArea)
  if (areas.length === 0) return []
  const orders = new Map(objects.map((object, order) => [object, order]))
  const isScan = imageShare >= MIN_SCAN_SHARE
  // Shapes are visited from the top down, so these hold the glyphs for which lower shapes no longer matter.
  const onScan = new Set<Glyph>()
  const withBackground = new Set<Glyph>()
  const lowestBlack = areas.find((shape) => shape.type === OBJECT.path && isBlack(shape.handle))?.order ?? Infinity
  const lowestImage = areas.find((shape) => shape.type === OBJECT.image)?.order ?? Infinity
  return areas.reverse().flatMap((shape) => {
    const isPath = shape.type === OBJECT.path
    const isBlackPath = isPath && shape.order >= lowestBlack && isBlack(shape.handle)
    const inside = findGlyphs(shape.frame)
    const glyphs = inside.filter((glyph) => {
      const { object, invisible } = glyph.style
      if (isScan && onScan.has(glyph)) return false
      // An OCR layer stands for the scan's pixels, wherever it is in the painting order.
      if (invisible) return shape.order > lowestImage
      if (shape.order > orders.get(object)!) return true
      if (shape.order < lowestBlack || withBackground.has(glyph)) return false
      withBackground.add(glyph)
      return isBlackPath && isBlack(object) && pdfium.FPDFTextObj_GetTextRenderMode(object) === RENDER_MODE_FILL
    })
    if (glyphs.length > 0 && (isPath || (shape.type === OBJECT.image && isSolidImage(shape.handle)))) {
      const [above, below] = partition(
        glyphs,
        ({ style }) => !style.invisible && orders.get(style.object)! > shape.order,
      )
      return [
        { shape, glyphs: below },
        { shape, glyphs: above, isBackground: true },
      ]
    }
    // Some OCR programs paint ordinary text, and then the scan over it.
    if (isScan && shape.type === OBJECT.image && shape !== areas.at(-1)) for (const glyph of inside) onScan.add(glyph)
    return []
  })
}

/** Whether `shape` paints an area, as opposed to a rule or an outline. */
function isArea({ handle, type, frame }: Shape): boolean {
  const thickness = Math.min(getWidth(frame), getHeight(frame))
  if (!(thickness >= MIN_COVER_EDGE)) return false
  if (type !== OBJECT.path) return true
  pdfium.FPDFPath_GetDrawMode(handle, outputPointer, outputPointer + 4)
  const [isFilled, isStroked] = [readIntOutput(0) !== 0, readIntOutput(1) !== 0]
  // A wide stroke is a marker pen's line.
  return (isFilled && !hasTranslucentFill(handle)) || (isStroked && readStrokeWidth(handle) >= 2 * MIN_COVER_EDGE)
}

/** Rules out a watermark or a highlight without rendering it. */
function hasTranslucentFill(path: number): boolean {
  const hasColour = pdfium.FPDFPageObj_GetFillColor(
    path,
    outputPointer,
    outputPointer + 4,
    outputPointer + 8,
    outputPointer + 12,
  )
  return Boolean(hasColour) && readIntOutput(3) < MIN_OPAQUE_ALPHA
}

function readStrokeWidth(path: number): number {
  return pdfium.FPDFPageObj_GetStrokeWidth(path, outputPointer) ? readFloatOutput(0) : 0
}

function isBlack(object: number): boolean {
  if (!pdfium.FPDFPageObj_GetFillColor(object, outputPointer, outputPointer + 4, outputPointer + 8, outputPointer + 12))
    return false
  return Math.max(readIntOutput(0), readIntOutput(1), readIntOutput(2)) <= MAX_BLACK_INTENSITY
}

/** An image of one colour is a patch. Any other may be a picture of the text under it. */
function isSolidImage(image: number): boolean {
  pdfium.FPDFImageObj_GetImagePixelSize(image, outputPointer, outputPointer + 4)
  if (readIntOutput(0) * readIntOutput(1) > MAX_PATCH_PIXELS) return false
  const bitmap = pdfium.FPDFImageObj_GetBitmap(image)
  if (!bitmap) return false
  // The formats are numbered grey, BGR, BGRx and BGRA.
  const pixelBytes = [0, 1, 3, 4, 4][pdfium.FPDFBitmap_GetFormat(bitmap)]!
  const [start, stride] = [pdfium.FPDFBitmap_GetBuffer(bitmap), pdfium.FPDFBitmap_GetStride(bitmap)]
  const rowBytes = pixelBytes * pdfium.FPDFBitmap_GetWidth(bitmap)
  const pixels = memory.HEAPU8.subarray(start, start + stride * pdfium.FPDFBitmap_GetHeight(bitmap))
  const isSolid = pixels.every(
    (value, index) => index % stride >= rowBytes || value === pixels[(index % stride) % pixelBytes],
  )
  pdfium.FPDFBitmap_Destroy(bitmap)
  return isSolid
}
