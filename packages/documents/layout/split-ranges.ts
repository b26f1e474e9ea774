import type { ExtractedWord } from '../extracted-page.ts'

const DATE_RANGE =
  /^(\d{1,4}[/.]\d{1,2}(?:[/.]\d{1,4})?)([-–])(\d{1,4}\/\d{1,2}(?:\/\d{1,4})?|\d{1,4}\.\d{1,2}\.\d{2,4})$/

/** Makes "1/2/24-3/4/24" three words, so that either date can be an answer. Characters are taken to be equally wide. */
export function splitRange(word: ExtractedWord): ExtractedWord[] {
  const parts = DATE_RANGE.exec(word.text)?.slice(1)
  if (!parts) return [word]
  const { box, frame } = word
  return parts.map((text, index) => {
    const start = parts.slice(0, index).join('').length / word.text.length
    const fraction = text.length / word.text.length
    const left = frame.left + start * (frame.right - frame.left)
    return {
      ...word,
      text,
      // On a page shown sideways the word runs up or down, and each part keeps the whole box.
      box: box.width > box.height ? { ...box, left: box.left + start * box.width, width: fraction * box.width } : box,
      frame: { ...frame, left, right: left + fraction * (frame.right - frame.left) },
    }
  })
}
