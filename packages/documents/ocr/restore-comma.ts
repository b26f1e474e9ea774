import { range } from 'es-toolkit/math'
import { type GreyImage, WHITE } from './grey-image.ts'

/** A figure whose only separator could be a decimal point or a thousands separator. */
const AMBIGUOUS_FIGURE = /^[-–]?[1-9]\d{0,2}\.\d{3}$/
// In ems.
const TAIL_DEPTH = 0.07
const MAX_TAIL_WIDTH = 0.2
const DIGIT_BODY = { top: 0.65, bottom: 0.25 }

/**
 * Replaces the point of "1.412" if the image shows a comma's tail, which the recogniser sometimes overlooks: narrow ink
 * below the digits with no digit above it. `left`, `right` and the font size `em` are in the pixels of `strip`.
 */
export function restoreComma(
  text: string,
  strip: GreyImage,
  { left, right, em }: { left: number; right: number; em: number },
): string {
  if (!AMBIGUOUS_FIGURE.test(text)) return text
  const columns = range(Math.ceil(left), Math.min(strip.width, Math.floor(right)))
  const inkByRow = range(strip.height).map((y) => columns.filter((x) => strip.data[y * strip.width + x]! < WHITE / 2))
  const baseline = inkByRow.findLastIndex((ink) => ink.length > 0 && ink.at(-1)! - ink[0]! > MAX_TAIL_WIDTH * em)
  const tailEdge = inkByRow[baseline + Math.round(TAIL_DEPTH * em)]?.at(-1)
  if (tailEdge === undefined || baseline < DIGIT_BODY.top * em) return text
  const body = inkByRow.slice(baseline - DIGIT_BODY.top * em, baseline - DIGIT_BODY.bottom * em)
  return body.some((ink) => ink.includes(tailEdge)) ? text : text.replace('.', ',')
}
