import type { TextBox } from '../tables/geometry.ts'

const SIZE = 10

/** One line of text, with characters half a font size wide. */
export function layOutText(text: string, left: number, top: number, bold = false): TextBox[] {
  return [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => ({
    text: word,
    left: left + index * 5,
    right: left + (index + word.length) * 5 + 2,
    top,
    bottom: top + SIZE,
    size: SIZE,
    bold,
  }))
}
