import type { Glyph } from '../glyph.ts'
import { readGlyphs } from '../glyphs.ts'
import type { Graphics } from '../graphics.ts'
import type { LoadedPage } from '../loaded-page.ts'
import { findCoveredGlyphs } from './covered-glyphs.ts'
import { createGlyphIndex } from './glyph-index.ts'
import type { Markup } from './markup.ts'
import { setObjectsActive } from './opacity.ts'
import { findStruckGlyphs } from './struck-glyphs.ts'

const MAX_PASSES = 4

/** The glyphs of `page`, except those that are covered or struck out. */
export function readVisibleGlyphs(page: LoadedPage, graphics: Graphics, markup: Markup): Glyph[] {
  if (graphics.shapes.length + markup.covers.length + markup.strikeOuts.length === 0) return readGlyphs(page)
  const coveredObjects = new Set<number>()
  for (let pass = 1; ; pass++) {
    setObjectsActive(coveredObjects, false)
    const glyphs = readGlyphs(page)
    const findGlyphs = createGlyphIndex(glyphs, page.height)
    const covered = new Set(findCoveredGlyphs(page, graphics, markup.covers, findGlyphs))
    // PDFium omits text that repeats earlier text at the same position, so it is read again without the covered objects.
    const objects = findCoveredObjects(glyphs, covered).difference(coveredObjects)
    for (const object of objects) coveredObjects.add(object)
    if (objects.size > 0 && pass < MAX_PASSES) continue
    const struck = findStruckGlyphs(graphics.shapes, findGlyphs).concat(
      markup.strikeOuts.flatMap((frame) => findGlyphs(frame)),
    )
    return dropGlyphs(glyphs, covered.union(new Set(struck)))
  }
}

/** The text objects all of whose glyphs are in `covered`. */
function findCoveredObjects(glyphs: readonly Glyph[], covered: ReadonlySet<Glyph>): Set<number> {
  const objects = new Set([...covered].map(({ style }) => style.object))
  if (objects.size > 0) for (const glyph of glyphs) if (!covered.has(glyph)) objects.delete(glyph.style.object)
  return objects
}

/** The glyph that follows a dropped one starts a word. */
function dropGlyphs(glyphs: Glyph[], dropped: ReadonlySet<Glyph>): Glyph[] {
  if (dropped.size === 0) return glyphs
  return glyphs.flatMap((glyph, index) => {
    if (dropped.has(glyph)) return []
    return [dropped.has(glyphs[index - 1]!) ? { ...glyph, space: 'typed' as const } : glyph]
  })
}
