// Pages of the model-labelled PDFs as low-resolution scans: real layouts on which OCR makes errors.

import { mkdir, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { groupBy, maxBy, medianBy } from 'es-toolkit'
import type { DocumentSet } from '../../packages/core/ask/document-set.ts'
import type { LabelledQuestion } from '../../packages/training/datasets/question.ts'
import { createSeededRandom } from '../../packages/training/datasets/random.ts'
import { simulateScan } from '../../packages/training/generator/scan.ts'
import { collectExamples, type TrainingContext } from '../../packages/training/train/training-context.ts'
import { type DataDirectories, groupByDocument, loadQuestions, sampleEvenly } from './corpus.ts'

/** For each page. */
const LOOKUP_COUNT = 10
const UNANSWERABLE_COUNT = 2
/** A denser page is slow to read. */
const MAX_PAGE_WORDS = 450
/** Of the median word, in pixels. Neither OCR nor the page reader can read smaller print. */
const MIN_WORD_HEIGHT = 14

/** Writes one scan for each suitable document to the directory `rescans`, and returns the questions on them. */
export async function createRescanQuestions(
  context: TrainingContext,
  directories: DataDirectories,
): Promise<LabelledQuestion[]> {
  const directory = join(directories.generated, 'rescans')
  await mkdir(directory, { recursive: true })
  const documents = groupByDocument(await loadQuestions('labels/everyday', directories))
    .filter(([first]) => first!.files[0]!.endsWith('.pdf'))
    .map((questions) => ({ ...questions[0]!, questions }))
  return collectExamples('Scanning pages', documents, context, (documentSet, { questions }) =>
    scanBestPage(documentSet, questions, directory),
  )
}

/** Scans the page with the most lookups. */
async function scanBestPage(
  documents: DocumentSet,
  questions: LabelledQuestion[],
  directory: string,
): Promise<LabelledQuestion[]> {
  const allLookups = questions.filter(({ answerable, kind }) => answerable && !kind)
  const lookups = maxBy(Object.values(groupBy(allLookups, ({ pages }) => pages[0]!)), ({ length }) => length) ?? []
  if (lookups.length < LOOKUP_COUNT || documents.isOtherLanguage) return []
  const { number, words, width, height } = await documents.loadPage(lookups[0]!.pages[0]!)
  if (words.length > MAX_PAGE_WORDS) return []

  const relativeWordHeight = (medianBy(words, ({ box }) => box.height) * height) / Math.max(width, height)
  const minEdge = Math.ceil(MIN_WORD_HEIGHT / relativeWordHeight)
  const { extension, images } = await simulateScan(
    async (edge) => [await documents.renderPage(number, { longestEdge: Math.max(edge, minEdge), format: 'png' })],
    createSeededRandom(0, documents.id),
  )
  // A black-and-white scan loses grey print, and with it answers.
  if (extension === 'png') return []
  const files = [join(directory, `${basename(lookups[0]!.files[0]!, '.pdf')}.${extension}`)]
  await writeFile(files[0]!, images[0]!)
  const unanswerable = questions.filter(({ answerable }) => !answerable)
  return [...sampleEvenly(lookups, LOOKUP_COUNT), ...sampleEvenly(unanswerable, UNANSWERABLE_COUNT)].map(
    (question) => ({ ...question, id: `rescan of ${question.id}`, files, pages: question.answerable ? [1] : [] }),
  )
}
