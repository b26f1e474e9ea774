// The questions that the shipped weights are fitted on. The reader's adapter and the heads get different documents and
// different paraphrases, so that the heads are calibrated on the reader's accuracy on unseen data.

import { range, uniqBy } from 'es-toolkit'
import { findOccurrences } from '../../packages/core/indexing/postings.ts'
import { extractTerms } from '../../packages/core/text/terms.ts'
import type { LabelledQuestion } from '../../packages/training/datasets/question.ts'
import { createSeededRandom } from '../../packages/training/datasets/random.ts'
import { collectExamples, type TrainingContext } from '../../packages/training/train/training-context.ts'
import { type DataDirectories, groupByDocument, loadQuestions } from './corpus.ts'
import { ABSENT_FROM_INVOICES, CONTRACT_PARAPHRASES, INVOICE_PARAPHRASES, type Paraphrases } from './paraphrases.ts'

export type Split = 'adapter' | 'heads'

const PARAPHRASES: Record<string, Paraphrases[]> = {
  'train/invoices': INVOICE_PARAPHRASES,
  'train/contracts': CONTRACT_PARAPHRASES,
}
/** The fraction of a set's documents. */
const ADAPTER_SHARE = 0.7
/** A set on another set's documents follows that set's split. */
const SPLIT_SOURCES: Record<string, string> = {
  'labels/contracts': 'train/contracts',
  'labels/passages': 'train/passages',
  'train/sums': 'train/tables',
}
const ORIGINAL_QUESTION_SHARE = 0.2

/** The questions on one `split` of a set's documents. */
export async function loadSplit(name: string, split: Split, directories: DataDirectories): Promise<LabelledQuestion[]> {
  const documents = groupByDocument(await loadQuestions(SPLIT_SOURCES[name] ?? name, directories))
  const adapterDocuments = documents.slice(0, Math.round(ADAPTER_SHARE * documents.length))
  const adapterFiles = new Set(adapterDocuments.map(([first]) => first!.files.join()))
  return (await loadQuestions(name, directories)).filter(
    ({ files }) => adapterFiles.has(files.join()) === (split === 'adapter'),
  )
}

/** The same, with each question replaced by `variantCount` paraphrases. */
export async function loadParaphrasedSplit(
  name: string,
  split: Split,
  variantCount: number,
  directories: DataDirectories,
): Promise<LabelledQuestion[]> {
  return (await loadSplit(name, split, directories)).flatMap((labelledQuestion) => {
    const random = createSeededRandom(0, name, labelledQuestion.id)
    const { variants: others } = PARAPHRASES[name]!.find(({ pattern: asks }) => asks.test(labelledQuestion.question))!
    const selected = random.sample(selectParaphrases(others, split), variantCount)
    if (random.bernoulli(ORIGINAL_QUESTION_SHARE * variantCount)) selected[0] = labelledQuestion.question
    return range(variantCount).map((index) => ({
      ...labelledQuestion,
      id: `${labelledQuestion.id} (${index + 1})`,
      question: selected[index]!,
    }))
  })
}

/** `count` unanswerable questions for each invoice of a `split`. */
export async function createAbsentFieldQuestions(
  split: Split,
  count: number,
  context: TrainingContext,
  directories: DataDirectories,
): Promise<LabelledQuestion[]> {
  const invoices = uniqBy(await loadSplit('train/invoices', split, directories), ({ files }) => files.join())
  return collectExamples('Choosing absent fields', invoices, context, async ({ entries }, { id, files }) => {
    const isAbsent = (question: string): boolean => {
      const [first] = extractTerms(question.replace('much', ''))
      return findOccurrences(entries[0]!.index.postings, first!).passages.length === 0
    }
    return createSeededRandom(0, 'absent', id)
      .sample(selectParaphrases(ABSENT_FROM_INVOICES, split).filter(isAbsent), count)
      .map((question, index) => ({
        id: `${id} (absent ${index + 1})`,
        files,
        question,
        answerable: false,
        answers: [],
        pages: [],
      }))
  })
}

/** The adapter gets two of every three paraphrases. */
function selectParaphrases(paraphrases: readonly string[], split: Split): string[] {
  return paraphrases.filter((_, index) => (index % 3 === 2) === (split === 'heads'))
}
