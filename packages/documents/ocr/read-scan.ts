import type { Frame } from '../extracted-page.ts'
import { composeTransforms, transformFrame } from '../geometry.ts'
import { type PositionedWord, transformWord } from '../positioned-word.ts'
import { correctOrientation, type Scan } from './correct-orientation.ts'
import { readWords } from './read-words.ts'
import { addSidewaysWords } from './sideways-words.ts'
import type { LoadReader } from './tesseract.ts'

/** In the page's units. */
export type ScanContent = { words: PositionedWord[]; rules: Frame[] }

export async function readScan(scan: Scan, loadReader: LoadReader): Promise<ScanContent> {
  const page = await correctOrientation(scan, loadReader)
  if (!page) return { words: [], rules: [] }
  const reader = await loadReader()
  const words = addSidewaysWords(readWords(page, reader), scan, page, reader)
  const toPage = composeTransforms(page.toScan, scan.toPage)
  return {
    words: words.map((word) => transformWord(scan.toPage, word)),
    rules: page.rules.map((rule) => transformFrame(toPage, rule)),
  }
}
