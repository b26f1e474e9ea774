import type { Frame } from '../../extracted-page.ts'
import { createRotation, transformFrame } from '../../geometry.ts'
import type { Glyph } from '../glyph.ts'

/** Returns the glyphs whose centre is within `frame`, or within `margin` points above or below it. */
export type GlyphIndex = (frame: Frame, margin?: number) => Glyph[]

/** In points. */
const BAND_HEIGHT = 8
/** In ems above the baseline. */
const CORE = { top: 0.55, centre: 0.3, bottom: 0.1 }

/** The central part of `glyph` on the displayed page. A glyph is illegible if this is hidden. */
export function getCoreFrame({ start, end, baseline, style: { size, angle } }: Glyph): Frame {
  const inset = (end - start) / 4
  const [top, bottom] = [baseline - CORE.top * size, baseline - CORE.bottom * size]
  return transformFrame(createRotation(angle), { left: start + inset, top, right: end - inset, bottom })
}

export function createGlyphIndex(glyphs: readonly Glyph[], pageHeight: number): GlyphIndex {
  const bands: number[][] = Array.from({ length: Math.min(4096, Math.ceil(pageHeight / BAND_HEIGHT) + 1) }, () => [])
  const getBand = (y: number): number => Math.max(0, Math.min(bands.length - 1, Math.floor(y / BAND_HEIGHT)))
  const [xs, ys] = [new Float32Array(glyphs.length), new Float32Array(glyphs.length)]
  glyphs.forEach(({ start, end, baseline, style: { size, angle } }, index) => {
    const x = (start + end) / 2
    const y = baseline - CORE.centre * size
    xs[index] = angle === 0 ? x : x * Math.cos(angle) - y * Math.sin(angle)
    ys[index] = angle === 0 ? y : x * Math.sin(angle) + y * Math.cos(angle)
    bands[getBand(ys[index]!)]?.push(index)
  })
  return ({ left, top, right, bottom }, margin = 0) => {
    const matches: Glyph[] = []
    for (let band = getBand(top - margin), last = getBand(bottom + margin); band <= last; band++) {
      for (const index of bands[band]!) {
        if (xs[index]! >= left && xs[index]! <= right && ys[index]! >= top - margin && ys[index]! <= bottom + margin)
          matches.push(glyphs[index]!)
      }
    }
    return matches
  }
}
