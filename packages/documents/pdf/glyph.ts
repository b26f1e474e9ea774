/** Shared by the glyphs of one text object, whose handle is `object`. */
export type Style = { object: number; font: number; size: number; angle: number; bold: boolean; invisible: boolean }

/** Its coordinates are the displayed page's, rotated by the style's angle so that the baseline is horizontal. */
export type Glyph = {
  text: string
  start: number
  end: number
  baseline: number
  style: Style
  /** What precedes it: a space in the file, or one that PDFium infers from the gap. */
  space?: 'typed' | 'inferred'
}
