import { range, sumBy } from 'es-toolkit'
import type { Engine } from '../engine.ts'
import type { Word } from '../page.ts'
import type { DocumentFile } from './document-file.ts'
import { countParts, getPartPageNumbers, loadPagePart } from './page-parts.ts'
import type { SearchIndex } from './search-index.ts'

// Poor English scans have under 50% of their letters in low-confidence words; another script has over 80%.
const MIN_WORD_CONFIDENCE = 0.7
const MAX_UNCERTAIN_FRACTION = 2 / 3
// Fewer letters may be OCR noise from a blank page or a drawing.
const MIN_UNCERTAIN_LETTERS = 20

type LetterCounts = { page: number; letters: number; uncertainLetters: number }

/** The scanned pages on which OCR failed. They keep their words, and the page reader can still read their images. */
export async function findIllegiblePages(
  file: DocumentFile,
  { pages }: SearchIndex,
  engine: Engine,
): Promise<number[]> {
  const isScan = (page: number): boolean => pages[page - 1]!.imageShare > 0 && !pages[page - 1]!.unreadable
  const failed: LetterCounts[] = []
  for (const part of range(countParts(pages.length))) {
    const pageNumbers = getPartPageNumbers(part, pages.length)
    if (!pageNumbers.some(isScan)) continue
    const partPages = (await loadPagePart(file, part, engine)).pages
    const counts = pageNumbers.map((page, index) => countPageLetters(page, partPages[index]!.words))
    failed.push(
      ...counts.filter(
        (count) => isScan(count.page) && count.uncertainLetters >= MAX_UNCERTAIN_FRACTION * count.letters,
      ),
    )
  }
  // OCR drops the lines with the lowest confidence, so a whole document may have almost no letters left.
  const isAllFailed = failed.length === pages.length
  return failed
    .filter(({ uncertainLetters }) => isAllFailed || uncertainLetters >= MIN_UNCERTAIN_LETTERS)
    .map(({ page }) => page)
}

/** Digits aren't counted, since OCR recognises them in any script. */
function countPageLetters(page: number, words: readonly Word[]): LetterCounts {
  const countLetters = ({ text }: Word): number => text.match(/\p{L}/gu)?.length ?? 0
  const uncertainWords = words.filter(({ confidence = 1 }) => confidence < MIN_WORD_CONFIDENCE)
  return { page, letters: sumBy(words, countLetters), uncertainLetters: sumBy(uncertainWords, countLetters) }
}
