import { type DocumentSet, withDocumentSet } from '../../core/ask/document-set.ts'
import type { Engine } from '../../core/engine.ts'
import { PinpageError } from '../../core/errors.ts'
import type { IndexedDocument } from '../../core/indexing/index-document.ts'
import type { HeadSources } from '../../heads/heads.ts'
import type { LabelledQuestion } from '../datasets/question.ts'
import type { StateCache } from './state-cache.ts'

/** The dependencies for converting labelled questions to examples. */
export type TrainingContext = {
  engine: Engine
  /** Indexes a file, unless it is already indexed. */
  open(path: string): Promise<IndexedDocument>
  states: StateCache
  /** Loads the heads that `engine` runs. */
  loadHead: HeadSources['load']
}

/** Calls `createExamples` for each question in order, with its documents open, and concatenates the results. */
export async function collectExamples<Question extends LabelledQuestion, Example>(
  task: string,
  questions: readonly Question[],
  { engine, open }: Pick<TrainingContext, 'engine' | 'open'>,
  createExamples: (documents: DocumentSet, question: Question) => Promise<Example[]>,
): Promise<Example[]> {
  const examples: Example[] = []
  for (const [index, question] of questions.entries()) {
    const documents: IndexedDocument[] = []
    for (const file of question.files) documents.push(await open(file))
    await withDocumentSet(documents, undefined, engine, async (documentSet) => {
      checkPages(question, documentSet.selectedPages.length)
      examples.push(...(await createExamples(documentSet, question)))
    })
    engine.onProgress?.({ task, done: index + 1, total: questions.length, unit: 'steps' })
  }
  return examples
}

function checkPages({ id, pages }: LabelledQuestion, pageCount: number): void {
  const invalidPage = pages.find((page) => page > pageCount)
  if (invalidPage === undefined) return
  throw new PinpageError(
    'invalid_request',
    `Question ${id} names page ${invalidPage}, but its last page is ${pageCount}.`,
  )
}
