import type { PageMetadata, Word } from '../core/page.ts'

/** A rectangle on the page after rotating its text to horizontal, with the same unit on both axes and y running down. */
export type Frame = { left: number; top: number; right: number; bottom: number }

/** Layout works on `frame`, which spans the font's height and not just the glyphs'. */
export type ExtractedWord = Word & { frame: Frame }

/** A page's words before layout, in the order that the file or the OCR gave them. */
export type ExtractedPage = PageMetadata & { words: ExtractedWord[] }
