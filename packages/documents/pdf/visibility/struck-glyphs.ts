import { sumBy } from 'es-toolkit/math'
import type { Frame } from '../../extracted-page.ts'
import { createRotation, getHeight, getIntersectionArea, getWidth, transformFrame } from '../../geometry.ts'
import type { Glyph } from '../glyph.ts'
import { OBJECT, type Shape } from '../graphics.ts'
import { outputPointer, pdfium, readIntOutput } from '../pdfium.ts'
import type { GlyphIndex } from './glyph-index.ts'

// In points. The bounds of a stroke are twice as thick as the stroke.
const MAX_RULE_THICKNESS = 5
const SEARCH_MARGIN = 3
// In ems.
const STRIKE_HEIGHT = { min: 0.17, max: 0.48 }
const MAX_THICKNESS = 0.35
const MIN_LENGTH = 0.45
const MAX_OVERHANG = 0.8
/** The fraction of a rule's length that crosses glyphs. */
const MIN_INKED_FRACTION = 0.5

/** The glyphs that a rule strikes out. A table's or a chart's line may cross text too, but it extends beyond it. */
export function findStruckGlyphs(shapes: readonly Shape[], findGlyphs: GlyphIndex): Glyph[] {
  return shapes.flatMap(({ type, handle, frame }) => {
    const [width, height] = [getWidth(frame), getHeight(frame)]
    const thickness = Math.min(width, height)
    if (type !== OBJECT.path || thickness > MAX_RULE_THICKNESS || Math.max(width, height) < 3 * thickness) return []
    const nearby =
      width > height
        ? findGlyphs(frame, SEARCH_MARGIN)
        : findGlyphs({ ...frame, left: frame.left - SEARCH_MARGIN, right: frame.right + SEARCH_MARGIN })
    const crossed = nearby.filter((glyph) => !glyph.style.invisible && isCrossed(glyph, frame))
    return crossed.length > 0 && spansRule(crossed, frame) && isPainted(handle) && !isCellBorder(frame, shapes)
      ? crossed
      : []
  })
}

function toTextFrame(frame: Frame, { style }: Glyph): Frame {
  return transformFrame(createRotation(-style.angle), frame)
}

function isCrossed(glyph: Glyph, frame: Frame): boolean {
  const rule = toTextFrame(frame, glyph)
  const height = (glyph.baseline - (rule.top + rule.bottom) / 2) / glyph.style.size
  return getHeight(rule) < MAX_THICKNESS * glyph.style.size && height > STRIKE_HEIGHT.min && height < STRIKE_HEIGHT.max
}

function spansRule(glyphs: readonly Glyph[], frame: Frame): boolean {
  const rule = toTextFrame(frame, glyphs[0]!)
  const overhang = MAX_OVERHANG * glyphs[0]!.style.size
  const inkedLength = sumBy(glyphs, ({ start, end }) => end - start)
  return (
    glyphs.some(({ start }) => start - rule.left < overhang) &&
    glyphs.some(({ end }) => rule.right - end < overhang) &&
    inkedLength > MIN_INKED_FRACTION * getWidth(rule) &&
    getWidth(rule) > MIN_LENGTH * glyphs[0]!.style.size &&
    // A rule that is shorter than its glyph is part of a symbol.
    getWidth(rule) > 0.8 * inkedLength
  )
}

/** Whether a perpendicular rule meets each end of `rule`. */
function isCellBorder(rule: Frame, shapes: readonly Shape[]): boolean {
  const isHorizontal = getWidth(rule) > getHeight(rule)
  const createEnd = (x: number, y: number): Frame => ({ left: x - 1, top: y - 1, right: x + 1, bottom: y + 1 })
  const isPerpendicular = (frame: Frame): boolean => {
    const [along, across] = isHorizontal ? [getWidth(frame), getHeight(frame)] : [getHeight(frame), getWidth(frame)]
    return along <= MAX_RULE_THICKNESS && across > MAX_RULE_THICKNESS
  }
  return [createEnd(rule.left, rule.top), createEnd(rule.right, rule.bottom)].every((end) =>
    shapes.some(({ frame }) => isPerpendicular(frame) && getIntersectionArea(frame, end) > 0),
  )
}

/** Whether `path` has a colour that shows on white paper. */
function isPainted(path: number): boolean {
  pdfium.FPDFPath_GetDrawMode(path, outputPointer, outputPointer + 4)
  const readColour = readIntOutput(1) ? pdfium.FPDFPageObj_GetStrokeColor : pdfium.FPDFPageObj_GetFillColor
  if (!readColour(path, outputPointer, outputPointer + 4, outputPointer + 8, outputPointer + 12)) return false
  return Math.min(readIntOutput(0), readIntOutput(1), readIntOutput(2)) < 200 && readIntOutput(3) > 100
}
