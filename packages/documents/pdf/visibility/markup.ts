import type { Frame } from '../../extracted-page.ts'
import { transformFrame } from '../../geometry.ts'
import { HIDDEN_FLAGS } from '../annotations.ts'
import type { LoadedPage } from '../loaded-page.ts'
import { outputPointer, pdfium, readFloatOutput, readFrameOutput } from '../pdfium.ts'

/** The frames of annotations that may be opaque, and of the lines of text that annotations strike out. */
export type Markup = { covers: Frame[]; strikeOuts: Frame[] }

const COVER_SUBTYPES = new Set(
  Object.values({ freeText: 3, square: 5, circle: 6, polygon: 7, highlight: 9, stamp: 13, ink: 15, redact: 28 }),
)
const STRIKE_OUT_SUBTYPE = 12

export function readMarkup(page: LoadedPage): Markup {
  const markup: Markup = { covers: [], strikeOuts: [] }
  for (let index = 0, count = pdfium.FPDFPage_GetAnnotCount(page.handle); index < count; index++) {
    const annotation = pdfium.FPDFPage_GetAnnot(page.handle, index)
    if (!annotation) continue
    const subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
    const isShown = !(pdfium.FPDFAnnot_GetFlags(annotation) & HIDDEN_FLAGS)
    if (isShown && (subtype === STRIKE_OUT_SUBTYPE || COVER_SUBTYPES.has(subtype))) {
      const frames = subtype === STRIKE_OUT_SUBTYPE ? markup.strikeOuts : markup.covers
      for (const frame of readFrames(annotation)) frames.push(transformFrame(page.toDisplay, frame))
    }
    pdfium.FPDFPage_CloseAnnot(annotation)
  }
  return markup
}

/** The bounds of each quadrilateral of `annotation`, or its rectangle if it has none. */
function readFrames(annotation: number): Frame[] {
  const length = pdfium.FPDFAnnot_CountAttachmentPoints(annotation)
  if (length === 0) return pdfium.FPDFAnnot_GetRect(annotation, outputPointer) ? [readFrameOutput()] : []
  return Array.from({ length }, (_, index) => {
    pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, outputPointer)
    const [xs, ys] = [[0, 2, 4, 6].map(readFloatOutput), [1, 3, 5, 7].map(readFloatOutput)]
    return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) }
  })
}
