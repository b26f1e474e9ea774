// The training examples of the reader's adapter: the same texts that the engine passes to the reader.

import { writeFile } from 'node:fs/promises'
import { uniqBy } from 'es-toolkit'
import type { DocumentSet } from '../../packages/core/ask/document-set.ts'
import { parseQuery } from '../../packages/core/ask/query/parse-query.ts'
import { getStatements } from '../../packages/core/ask/readers/fields/statements.ts'
import { expandToEntities, expandToSentences } from '../../packages/core/ask/readers/passages/expand-span.ts'
import { createRankingInput } from '../../packages/core/ask/retrieval/ranking-input.ts'
import { retrievePassages } from '../../packages/core/ask/retrieval/retrieve-passages.ts'
import { loadTopPages } from '../../packages/core/ask/retrieval/top-results.ts'
import type { Engine } from '../../packages/core/engine.ts'
import { dedupeSpans, getSpanWords, type Span } from '../../packages/core/page.ts'
import { findText } from '../../packages/core/text/find-text.ts'
import { findEntities } from '../../packages/core/values/entities.ts'
import type { LabelledQuestion } from '../../packages/training/datasets/question.ts'
import { createSeededRandom } from '../../packages/training/datasets/random.ts'
import { CLAUSES } from '../../packages/training/generator/catalogue/office.ts'
import { createCorruptedQuestions } from '../../packages/training/train/corrupted-questions.ts'
import { createPerturbedQuestions } from '../../packages/training/train/perturbed-questions.ts'
import { collectExamples, type TrainingContext } from '../../packages/training/train/training-context.ts'
import { type DataDirectories, sampleEvenly } from '../experiments/corpus.ts'
import { createAbsentFieldQuestions, loadParaphrasedSplit, loadSplit } from '../experiments/splits.ts'

/** Empty `answers` means that `words` contains no answer. Without `answers`, the target is the base reader's output. */
type AdapterExample = { set: string; question: string; words: string[]; whole?: true; answers?: Span[] }

/** The fraction of a set's questions that yields each kind of text. */
type SamplingRates = { statements: number; positive: number; negative: number }

export async function writeAdapterExamples(
  path: string,
  context: TrainingContext,
  directories: DataDirectories,
): Promise<void> {
  const tables = await loadSplit('train/tables', 'adapter', directories)
  const contracts = await loadParaphrasedSplit('train/contracts', 'adapter', 2, directories)
  const labelled: [string, LabelledQuestion[], SamplingRates][] = [
    ['contracts', contracts, { statements: 0.7, positive: 0.9, negative: 0.7 }],
    [
      'invoices',
      await loadParaphrasedSplit('train/invoices', 'adapter', 3, directories),
      { statements: 1, positive: 0.15, negative: 0.1 },
    ],
    [
      'absent',
      await createAbsentFieldQuestions('adapter', 4, context, directories),
      { statements: 1, positive: 0, negative: 0.3 },
    ],
    [
      'everyday',
      await loadSplit('labels/everyday', 'adapter', directories),
      { statements: 1, positive: 0.8, negative: 0.4 },
    ],
    [
      'facts',
      await loadSplit('labels/contracts', 'adapter', directories),
      { statements: 0.2, positive: 1, negative: 0.5 },
    ],
    [
      'articles',
      await loadSplit('labels/passages', 'adapter', directories),
      { statements: 0, positive: 1, negative: 0.8 },
    ],
    ['checkboxes', await loadSplit('checkboxes', 'adapter', directories), { statements: 1, positive: 0, negative: 0 }],
    ['tables', tables, { statements: 1, positive: 1, negative: 0.3 }],
    [
      'corrupted',
      await createCorruptedQuestions(tables, context, { share: 0.5, seed: 0 }),
      { statements: 1, positive: 0, negative: 0.5 },
    ],
    [
      'generated',
      await loadSplit('generated', 'adapter', directories),
      { statements: 0.9, positive: 0.25, negative: 0.15 },
    ],
  ]
  const examples: AdapterExample[] = []
  for (const [set, questions, rates] of labelled) {
    const createExamples = (documents: DocumentSet, question: LabelledQuestion) =>
      createLabelledExamples(set, documents, question, rates, context.engine)
    examples.push(...(await collectExamples(`Examples from ${set}`, questions, context, createExamples)))
  }
  const unlabelled = await loadDistillationQuestions(contracts, context, directories)
  examples.push(
    ...(await collectExamples('Distillation examples', unlabelled, context, (documents, labelledQuestion) =>
      createDistillationExample(documents, labelledQuestion, context.engine),
    )),
  )
  await writeFile(path, examples.map((example) => `${JSON.stringify(example)}\n`).join(''))
}

/** Prose, near misses and other clauses, on which the reader must not regress. */
async function loadDistillationQuestions(
  contracts: LabelledQuestion[],
  context: TrainingContext,
  directories: DataDirectories,
): Promise<LabelledQuestion[]> {
  const prose = (await loadSplit('train/passages', 'adapter', directories)).filter(({ answerable }) => answerable)
  const otherClauses = CLAUSES.slice(4).flatMap(({ questions }) => questions)
  return [
    ...sampleEvenly(prose, 250),
    ...(await createPerturbedQuestions(prose, context, { share: 0.7, seed: 0 })),
    ...sampleEvenly(contracts, 130).map((labelledQuestion) => ({
      ...labelledQuestion,
      question: createSeededRandom(0, labelledQuestion.id).pick(otherClauses),
    })),
  ]
}

async function createDistillationExample(
  documents: DocumentSet,
  { question }: LabelledQuestion,
  engine: Engine,
): Promise<AdapterExample[]> {
  const query = await parseQuery({ question, documents, engine })
  const [best] = (await retrievePassages({ documents, query, engine: withoutReranker(engine) })).passages
  const page = await documents.loadPage(best!.page)
  return [{ set: 'kept', question: query.text, words: getSpanWords(page, expandToSentences(best!, page)) }]
}

async function createLabelledExamples(
  set: string,
  documents: DocumentSet,
  { id, question, answerable, answers, items, kind, pages: correctPages }: LabelledQuestion,
  rates: SamplingRates,
  engine: Engine,
): Promise<AdapterExample[]> {
  const query = await parseQuery({ question, documents, engine })
  // No span answers a list or a comparison.
  if (answerable && (answers.length === 0 || items || (kind && kind !== 'phrase') || query.comparisonDirection !== 0))
    return []
  const retrieval = await retrievePassages({ documents, query, engine: withoutReranker(engine) })
  const passages = await Promise.all(
    uniqBy([...retrieval.passages, ...createRankingInput(documents, query).hits], ({ page, from }) => `${page} ${from}`)
      .filter(({ page }, index) => index < 3 || correctPages.includes(page))
      .map(async (passage) => {
        const page = await documents.loadPage(passage.page)
        const words = getSpanWords(page, expandToSentences(passage, page))
        return { words, answers: correctPages.includes(page.number) ? findAnswerSpans(answers, words) : [] }
      }),
  )
  const right = passages.find((passage) => passage.answers.length > 0)
  if (answerable && !right) return []

  const random = createSeededRandom(0, set, id)
  const pages = await loadTopPages(documents, retrieval, query)
  const { words, fields, headings } = await getStatements({ documents, query, pages, engine })
  const values = [...fields, ...headings].map(({ value }) => value)
  const statementSpans = findAnswerSpans(answers, words).filter((span) =>
    values.some(({ from, to }) => from <= span.from && span.to <= to),
  )
  const wrong = passages.slice(0, 3).filter((passage) => passage.answers.length === 0)
  const selected = [
    random.bernoulli(rates.statements) && words.length > 0 && { words, whole: true as const, answers: statementSpans },
    random.bernoulli(rates.positive) && right,
    random.bernoulli(rates.negative) && wrong[0],
  ]
  return selected.flatMap((text) => (text ? { set, question: query.text, ...text } : []))
}

/** Each span that matches an answer, expanded to include any amount or date that it splits. */
function findAnswerSpans(answers: readonly string[], words: readonly string[]): Span[] {
  const entities = findEntities(words)
  return dedupeSpans(
    answers.flatMap((answer) => findText(answer, words)).map((span) => expandToEntities(span, entities)),
  )
}

/** The ranking head's order is sufficient here, and the reranker would dominate the run time. */
export function withoutReranker(engine: Engine): Engine {
  return { ...engine, encoders: { ...engine.encoders, rerank: async ({ texts }) => new Float32Array(texts.length) } }
}
