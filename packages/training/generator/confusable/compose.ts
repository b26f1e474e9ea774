import { createSeededRandom } from '../../datasets/random.ts'
import { writeParagraph } from '../blocks/prose.ts'
import { FILLER } from '../catalogue/words.ts'
import { createDraft, drawUniqueValue } from '../draft.ts'
import type { GeneratedQuestion } from '../questions.ts'
import { type Sheet, skipLines, writeRuns } from '../sheet.ts'
import { addTypingNoise } from '../wording.ts'
import { writeCrossTable } from './cross-table.ts'
import { writeAmendment, writeNearMisses } from './near-misses.ts'
import { writeNumberedPages } from './numbered-pages.ts'

/** Assigned round-robin. Tables vary most, so they appear most often. */
const WRITERS = [
  ...new Array<typeof writeCrossTable>(7).fill(writeCrossTable),
  writeNearMisses,
  writeNearMisses,
  writeAmendment,
  writeAmendment,
  writeNumberedPages,
]

/** A document in which each answer has a similar value nearby. It depends on the seed and its index alone. */
export function composeConfusableDocument(
  seed: number,
  index: number,
): { sheet: Sheet; questions: GeneratedQuestion[] } {
  const random = createSeededRandom(seed, 'confusable', index)
  const draft = createDraft('document', random)
  const company = drawUniqueValue(draft, 'company').text
  writeRuns(draft.sheet, [{ text: company, bold: true, scale: 1.4 }])
  skipLines(draft.sheet, 1)
  if (random.bernoulli(0.6)) writeParagraph(draft, random.sample(FILLER, random.integer(1, 4)))
  const questions = WRITERS[index % WRITERS.length]!(draft)
  return {
    sheet: draft.sheet,
    questions: questions.map((labelled) => ({ ...labelled, question: addTypingNoise(labelled.question, random) })),
  }
}
