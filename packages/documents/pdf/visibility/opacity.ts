import { clamp } from 'es-toolkit/math'
import type { Frame } from '../../extracted-page.ts'
import { getArea, getHeight, getWidth, toBox, transformFrame } from '../../geometry.ts'
import type { Graphics, Shape } from '../graphics.ts'
import type { LoadedPage } from '../loaded-page.ts'
import { pdfium } from '../pdfium.ts'
import { renderPage } from '../render-page.ts'

/** The part of a shape, or without one of the annotations, within `frame`. */
export type Cover = {
  frame: Frame
  shape?: Shape
  /** The cover is under black glyphs, so it hides them only where it is black. */
  isBackground?: boolean
}

const PIXELS_PER_POINT = 1.5
const MAX_EDGE_PIXELS = 1200
const BACKGROUNDS = [0xff000000, 0xffffffff]
const CHANNELS = [0, 1, 2]
/** Out of 255. */
const MAX_TRANSMITTANCE = 5
export const MAX_BLACK_INTENSITY = 24
const MIN_OPAQUE_FRACTION = 0.9

export function setObjectsActive(objects: Iterable<number>, isActive: boolean): void {
  for (const object of objects) pdfium.FPDFPageObj_SetIsActive(object, Number(isActive))
}

/** Calls `use` while none of the page's objects is painted, as `createOpacityTest` requires. */
export function withEmptyPage<T>({ objects }: Graphics, use: () => T): T {
  setObjectsActive(objects, false)
  try {
    return use()
  } finally {
    setObjectsActive(objects, true)
  }
}

/**
 * Returns a test of whether `cover` hides a frame. The cover is rendered alone on black and on white, and is opaque
 * where the two agree. That accounts for its outline, clip path, alpha, blend mode, soft mask, pattern and layer.
 */
export function createOpacityTest(
  page: LoadedPage,
  { frame, shape, isBackground }: Cover,
  pixelsPerPoint = PIXELS_PER_POINT,
): (target: Frame) => boolean {
  const region = toBox(frame, page)
  const [width, height] = [region.width * page.width, region.height * page.height]
  if (!(width >= 1 && height >= 1)) return () => false
  const longestEdge = Math.min(MAX_EDGE_PIXELS, Math.ceil(pixelsPerPoint * Math.max(width, height)))
  const objects = shape ? [...shape.forms, shape.handle] : []
  setObjectsActive(objects, true)
  const [dark, light] = BACKGROUNDS.map((background) =>
    renderPage(page, { region, longestEdge, background, withAnnotations: !shape }),
  )
  setObjectsActive(objects, false)
  const [scaleX, scaleY] = [dark!.width / width, dark!.height / height]
  const [offsetX, offsetY] = [-region.left * page.width * scaleX, -region.top * page.height * scaleY]
  const isOpaque = (offset: number): boolean =>
    CHANNELS.every((channel) => {
      const intensity = light!.data[offset + channel]!
      return intensity <= (isBackground ? MAX_BLACK_INTENSITY : dark!.data[offset + channel]! + MAX_TRANSMITTANCE)
    })
  return (target) => {
    const pixels = transformFrame([scaleX, 0, 0, scaleY, offsetX, offsetY], target)
    const [left, top] = [Math.floor(pixels.left), Math.floor(pixels.top)]
    const rounded = {
      left,
      top,
      right: Math.max(left + 1, Math.round(pixels.right)),
      bottom: Math.max(top + 1, Math.round(pixels.bottom)),
    }
    let opaqueCount = 0
    for (let y = Math.max(0, top); y < clamp(rounded.bottom, 0, dark!.height); y++) {
      for (let x = Math.max(0, left); x < clamp(rounded.right, 0, dark!.width); x++) {
        if (isOpaque(4 * (y * dark!.width + x))) opaqueCount++
      }
    }
    return opaqueCount >= MIN_OPAQUE_FRACTION * getArea(rounded)
  }
}

/** The annotation `frames` that are opaque, apart from a margin for their borders. */
export function findOpaqueFrames(page: LoadedPage, graphics: Graphics, frames: readonly Frame[]): Frame[] {
  if (frames.length === 0) return []
  return withEmptyPage(graphics, () =>
    frames.filter((frame) => {
      const margin = 0.15 * Math.min(getWidth(frame), getHeight(frame))
      const { left, top, right, bottom } = frame
      const interior = { left: left + margin, top: top + margin, right: right - margin, bottom: bottom - margin }
      return createOpacityTest(page, { frame })(interior)
    }),
  )
}
