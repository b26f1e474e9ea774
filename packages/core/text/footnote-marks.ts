const PLAIN = '0123456789()abcd'
const SUPERSCRIPT = '⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾ᵃᵇᶜᵈ'

/** The text of a raised word that is a footnote mark. A larger number is more often the cents of a price. */
export const FOOTNOTE_MARK_TEXT = /^(?!.{13})(?:(?:[1-3]\d|[1-9]|[a-d])(?:,|$)|\((?:\d\d?|[a-d])\),?)+$/
export const SUPERSCRIPT_PATTERN = `[${SUPERSCRIPT}][${SUPERSCRIPT},]*`
/** The end of a word that is a figure. */
export const FIGURE_END_PATTERN = String.raw`\d[%)]{0,2}[.,;]?`

const SUPERSCRIPT_WORD = new RegExp(`^${SUPERSCRIPT_PATTERN}$`)

export function toSuperscript(text: string): string {
  return Array.from(text, (character) => SUPERSCRIPT[PLAIN.indexOf(character)] ?? character).join('')
}

/** Whether the word at `index` is a footnote mark, and not the exponent of "3 × 10 ⁶". */
export function isFootnoteMark(words: readonly { text: string }[], index: number): boolean {
  const { text } = words[index]!
  if (!SUPERSCRIPT_WORD.test(text)) return /^[*†‡]+$/.test(text) && /\d/.test(words[index - 1]?.text ?? '')
  return !/[×x·] ?10$/.test(`${words[index - 2]?.text} ${words[index - 1]?.text}`)
}
