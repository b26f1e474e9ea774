import type { Frame } from '../extracted-page.ts'
import {
  composeTransforms,
  getArea,
  getIntersectionArea,
  type Transform,
  toFrame,
  transformFrame,
  unionFrames,
} from '../geometry.ts'
import type { LoadedPage } from './loaded-page.ts'
import { outputPointer, pdfium, readFloatOutput, readFrameOutput, readIntOutput } from './pdfium.ts'

/** One image, or several that touch, as the strips and layers of a scan do. */
export type ImageRegion = Frame & { pixelsPerPoint: number }

/** A path, an image or a shading. */
export type Shape = {
  handle: number
  type: number
  /** Its index in `objects`. */
  order: number
  /** The form objects that contain it. */
  forms: number[]
  /** From the coordinates of the innermost form, or of the page. */
  toDisplay: Transform
  frame: Frame
}

export type Graphics = {
  pictures: ImageRegion[]
  paths: number
  imageShare: number
  /** The handles of all page objects, in painting order. */
  objects: number[]
  shapes: Shape[]
}

export const OBJECT = { text: 1, path: 2, image: 3, form: 5 }
const UNIT_SQUARE = toFrame({ width: 1, height: 1 })
const MAX_IMAGE_REGIONS = 200

export function readObjectTransform(object: number): Transform {
  pdfium.FPDFPageObj_GetMatrix(object, outputPointer)
  return [
    readFloatOutput(0),
    readFloatOutput(1),
    readFloatOutput(2),
    readFloatOutput(3),
    readFloatOutput(4),
    readFloatOutput(5),
  ]
}

/** Reads the images and paths of a page. No image is decoded. */
export function readGraphics(page: LoadedPage): Graphics {
  let pictures: ImageRegion[] = []
  let paths = 0
  const objects: number[] = []
  const shapes: Shape[] = []

  function visitObject(object: number, toDisplay: Transform, forms: number[]): void {
    const type = pdfium.FPDFPageObj_GetType(object)
    const order = objects.push(object) - 1
    if (type === OBJECT.path) paths++
    if (type !== OBJECT.text && type !== OBJECT.form)
      shapes.push({
        handle: object,
        type,
        order,
        forms,
        toDisplay,
        frame: transformFrame(toDisplay, readBounds(object)),
      })
    if (type !== OBJECT.image && type !== OBJECT.form) return
    const own = composeTransforms(readObjectTransform(object), toDisplay)
    if (type === OBJECT.image) addImage(object, own)
    const count = type === OBJECT.image ? 0 : pdfium.FPDFFormObj_CountObjects(object)
    const innerForms = [...forms, object]
    for (let index = 0; index < count; index++)
      visitObject(pdfium.FPDFFormObj_GetObject(object, index), own, innerForms)
  }

  function addImage(object: number, toDisplay: Transform): void {
    const frame = transformFrame(toDisplay, UNIT_SQUARE)
    if (
      getIntersectionArea(frame, toFrame(page)) === 0 ||
      !pdfium.FPDFImageObj_GetImagePixelSize(object, outputPointer, outputPointer + 4)
    )
      return
    const [a, b, c, d] = toDisplay
    let picture = {
      ...frame,
      pixelsPerPoint: Math.max(readIntOutput(0) / Math.hypot(a, b), readIntOutput(1) / Math.hypot(c, d)),
    }
    const expanded = { left: frame.left - 1, top: frame.top - 1, right: frame.right + 1, bottom: frame.bottom + 1 }
    pictures = pictures.filter((other) => {
      if (getIntersectionArea(expanded, other) === 0) return true
      const [small, large] = getArea(other) < getArea(picture) ? [other, picture] : [picture, other]
      const detail = getArea(small) > getArea(large) / 20 ? small.pixelsPerPoint : 0
      picture = { ...unionFrames(picture, other), pixelsPerPoint: Math.max(large.pixelsPerPoint, detail) }
      return false
    })
    if (pictures.push(picture) > MAX_IMAGE_REGIONS)
      pictures = pictures.sort((x, y) => getArea(y) - getArea(x)).slice(0, 100)
  }

  const count = pdfium.FPDFPage_CountObjects(page.handle)
  for (let index = 0; index < count; index++)
    visitObject(pdfium.FPDFPage_GetObject(page.handle, index), page.toDisplay, [])
  const covered = pictures.reduce((sum, picture) => sum + getIntersectionArea(picture, toFrame(page)), 0)
  return { pictures, paths, objects, shapes, imageShare: Math.min(1, covered / (page.width * page.height)) }
}

function readBounds(object: number): Frame {
  pdfium.FPDFPageObj_GetBounds(object, outputPointer, outputPointer + 4, outputPointer + 8, outputPointer + 12)
  return readFrameOutput()
}
