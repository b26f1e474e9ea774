// The examples that fit.py fits the T5 reader's adapter on.

import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { DocumentSet } from '../../packages/core/ask/document-set.ts'
import { parseQuery } from '../../packages/core/ask/query/parse-query.ts'
import { selectWindow, type WindowOptions } from '../../packages/core/ask/readers/generative/select-window.ts'
import { renderText } from '../../packages/core/ask/readers/generative/testing/render-text.ts'
import { retrievePassages } from '../../packages/core/ask/retrieval/retrieve-passages.ts'
import { loadTopPages } from '../../packages/core/ask/retrieval/top-results.ts'
import type { Engine } from '../../packages/core/engine.ts'
import type { LabelledQuestion } from '../../packages/training/datasets/question.ts'
import { createSeededRandom } from '../../packages/training/datasets/random.ts'
import { createCorruptedQuestions } from '../../packages/training/train/corrupted-questions.ts'
import { collectExamples, type TrainingContext } from '../../packages/training/train/training-context.ts'
import { withoutReranker } from '../adapter/examples.ts'
import { type DataDirectories, sampleEvenly } from '../experiments/corpus.ts'
import { completeLabels } from '../experiments/model-labels.ts'
import { createAbsentFieldQuestions, loadParaphrasedSplit, loadSplit } from '../experiments/splits.ts'
import { createTarget, type Target } from './create-example.ts'
import { loadTextSets } from './text-sets.ts'

type Example = Target & { set: string; question: string; words: string[] }

const PASSAGE_QUESTION_COUNT = 500
const GENERATED_QUESTION_COUNT = 800
const MAX_SEARCHED_WINDOWS = 4
// Of the questions whose first window decides them, the share that also gives the second.
const SECOND_WINDOW_SHARE = 0.25

export async function writeJsonLines(path: string, items: readonly unknown[]): Promise<void> {
  await writeFile(path, items.map((item) => `${JSON.stringify(item)}\n`).join(''))
}

export async function writeT5Examples(
  directory: string,
  context: TrainingContext,
  directories: DataDirectories,
): Promise<void> {
  const load = (name: string): Promise<LabelledQuestion[]> => loadSplit(name, 'adapter', directories)
  const sets = {
    everyday: await load('labels/everyday'),
    facts: await load('labels/contracts'),
    articles: [
      ...(await load('labels/passages')),
      ...sampleEvenly(await load('train/passages'), PASSAGE_QUESTION_COUNT),
    ],
    contracts: await loadParaphrasedSplit('train/contracts', 'adapter', 2, directories),
    invoices: await loadParaphrasedSplit('train/invoices', 'adapter', 2, directories),
    absent: await createAbsentFieldQuestions('adapter', 2, context, directories),
    tables: await load('train/tables'),
    corrupted: await createCorruptedQuestions(await load('train/tables'), context, { share: 0.3, seed: 0 }),
    sums: await load('train/sums'),
    generated: sampleEvenly(await load('generated'), GENERATED_QUESTION_COUNT),
    checkboxes: await load('checkboxes'),
  }
  const examples: Example[] = []
  for (const [set, questions] of Object.entries(sets)) {
    const create = (documents: DocumentSet, question: LabelledQuestion): Promise<Example[]> =>
      createExamples(set, question, documents, withoutReranker(context.engine))
    examples.push(...(await collectExamples(`T5 examples from ${set}`, questions, context, create)))
  }
  for (const [set, texts] of Object.entries(await loadTextSets(directories.corpus))) {
    for (const { text, ...record } of texts) {
      const window = renderText(text)
      const target = createTarget(completeLabels(record), window)
      // The text is the whole document, so an answer that is not located is a labelling error, not an absence.
      if (target && (target.kind !== 'none' || record.answerable === false))
        examples.push({ set, question: record.question, words: window.words, ...target })
    }
  }
  await writeJsonLines(join(directory, 't5-examples.jsonl'), examples)
}

export async function prepareWindows(question: string, documents: DocumentSet, engine: Engine): Promise<WindowOptions> {
  const query = await parseQuery({ question, documents, engine })
  const retrieval = await retrievePassages({ documents, query, engine })
  return { documents, engine, query, retrieval, pages: await loadTopPages(documents, retrieval, query) }
}

/** The first window, the first that has the answer, and sometimes the second. */
async function createExamples(
  set: string,
  labels: LabelledQuestion,
  documents: DocumentSet,
  engine: Engine,
): Promise<Example[]> {
  const options = await prepareWindows(labels.question, documents, engine)
  const minWindowCount = createSeededRandom(0, labels.id).bernoulli(SECOND_WINDOW_SHARE) ? 2 : 1
  const examples: Example[] = []
  let isDecided = !labels.answerable
  for (let index = 0; index < (isDecided ? minWindowCount : MAX_SEARCHED_WINDOWS); index++) {
    const window = await selectWindow(index, options)
    if (!window) break
    const target = createTarget(labels, window, documents.getConventions)
    const hasAnswer = target !== undefined && target.kind !== 'none'
    if (target && (hasAnswer || index < minWindowCount))
      examples.push({ set, question: labels.question, words: window.words, ...target })
    isDecided ||= hasAnswer
  }
  // If no window has the answer, its text is probably misread or reworded, and the negatives are unreliable.
  return isDecided ? examples : []
}
