import { type PositionedWord, transformWord } from '../positioned-word.ts'
import type { DeskewedPage } from './deskew-page.ts'
import { selectBestLines } from './lines.ts'
import { getMeanConfidence, readLine } from './read-line.ts'
import type { LineReader } from './tesseract.ts'

const MAX_LINES = 4_000

/** The words of `page`, positioned in the pixels of its scan. */
export function readWords(page: DeskewedPage, reader: LineReader): PositionedWord[] {
  return selectBestLines(page.lines, MAX_LINES)
    .flatMap((line) => removeNoise(readLine(page, line, reader)))
    .map((word) => ({ ...transformWord(page.toScan, word), angle: page.angle }))
}

/** Specks, holes and the remains of rules are recognised as low-confidence marks or lone letters. */
function removeNoise(words: PositionedWord[]): PositionedWord[] {
  const letters = words
    .map((word) => word.text)
    .join('')
    .replace(/[^\p{L}\p{N}]/gu, '')
  const minConfidence = (letters.length <= 2 ? 0.6 : letters.length <= 4 ? 0.5 : 0.3) - (/\d/.test(letters) ? 0.2 : 0)
  if (getMeanConfidence(words) < minConfidence || /^[fiIjlL]$/.test(letters)) return []
  return words
    .map((word) => ({ ...word, text: word.text.replace(/^[_|]+|[_|]+$|^‘(?!.*’)/g, '') }))
    .filter(
      ({ text, confidence }) =>
        /[\p{L}\p{N}]/u.test(text) || (/^[-&$%#€£@+=/:()§•*]+$/.test(text) && confidence! > 0.4),
    )
}
