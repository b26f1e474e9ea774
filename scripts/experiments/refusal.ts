// The fusion head's experiments: heads that see only vectors, against the widened head that ships.

import { selectAnswer } from '../../packages/core/ask/decision/select-answer.ts'
import type { DocumentSet } from '../../packages/core/ask/document-set.ts'
import { parseQuery } from '../../packages/core/ask/query/parse-query.ts'
import { runReaders } from '../../packages/core/ask/readers/run-readers.ts'
import { retrievePassages } from '../../packages/core/ask/retrieval/retrieve-passages.ts'
import { VECTOR_SCALE } from '../../packages/core/indexing/search-index.ts'
import { getMeanPageVector } from '../../packages/core/paper/ask-as-published.ts'
import { TEXT_VECTOR_WIDTH } from '../../packages/core/ports/encoders.ts'
import { createHeads } from '../../packages/heads/heads.ts'
import { ort } from '../../packages/models/graph/session.ts'
import type { LabelledQuestion } from '../../packages/training/datasets/question.ts'
import { fitPublishedFusion, type PublishedExample } from '../../packages/training/heads/fit-published.ts'
import { applyConcatenationHead, applyCrossAttentionHead, type Ops } from '../../packages/training/heads/networks.ts'
import { computeScores } from '../../packages/training/metrics/score.ts'
import { createCorruptedQuestions } from '../../packages/training/train/corrupted-questions.ts'
import { collectExamples, type TrainingContext } from '../../packages/training/train/training-context.ts'
import { type DataDirectories, loadEvenSample, loadQuestions } from './corpus.ts'
import { loadFusionQuestions, loadSiglipQuestions } from './shipped.ts'
import { formatAreaUnderCurve, printTable } from './table.ts'

const BASELINES = {
  // With the question as both inputs, this is the concatenation head without the document.
  'question only': <T>(ops: Ops<T>, question: T): T => applyConcatenationHead(ops, question, question),
  concatenation: applyConcatenationHead,
  'cross-attention': applyCrossAttentionHead,
}
const CORRUPTED = { 'dev/articles': 40, 'dev/tables': 40 }

type Cases = Record<string, LabelledQuestion[]>
type GetDocumentVector = (documents: DocumentSet) => Promise<Float32Array>
type Prediction = LabelledQuestion & { absent: number; answered: boolean }

/** A document is the mean of its passages' MiniLM vectors, which allows thousands of questions. */
export async function runRefusalExperiment(context: TrainingContext, directories: DataDirectories): Promise<void> {
  const cases: Cases = {}
  for (const set of ['bundles', 'articles', 'contracts']) cases[set] = await loadQuestions(`dev/${set}`, directories)
  const training = await loadFusionQuestions(context, directories)
  // Few dev questions refer to an element or a position, so those come from generated documents that no head saw.
  const seen = new Set([...training, ...(await loadSiglipQuestions(directories))].map(({ files }) => files[0]))
  const unseenQuestions = (await loadQuestions('generated', directories)).filter(({ files }) => !seen.has(files[0]))
  const sources = {
    entity: await loadEvenSample(CORRUPTED, directories, ({ answerable }) => answerable),
    element: unseenQuestions,
    layout: unseenQuestions,
  }
  for (const kind of ['entity', 'element', 'layout'] as const) {
    const corrupted = await createCorruptedQuestions(sources[kind], context, { share: 1, seed: 0, kind })
    cases[`${kind} swapped`] = [...corrupted, ...corrupted.map(({ original }) => original)]
  }
  await compareHeads("MiniLM's vectors", training, cases, context, async (documents) => getMeanPassageVector(documents))
}

/** As published, a document is the mean of its pages' SigLIP vectors. */
export async function runSiglipRefusalExperiment(
  context: TrainingContext,
  directories: DataDirectories,
): Promise<void> {
  const cases = { bundles: await loadQuestions('dev/bundles', directories) }
  await compareHeads("SigLIP's vectors", await loadSiglipQuestions(directories), cases, context, (documents) =>
    getMeanPageVector({ documents, engine: context.engine }),
  )
}

async function compareHeads(
  name: string,
  training: LabelledQuestion[],
  cases: Cases,
  context: TrainingContext,
  getDocumentVector: GetDocumentVector,
): Promise<void> {
  const { engine } = context
  const encode = (questions: LabelledQuestion[]): Promise<PublishedExample[]> =>
    collectExamples('Encoding', questions, context, async (documents, { question, answerable }) => [
      {
        document: documents.id,
        answerable,
        question: (await parseQuery({ question, documents, engine })).vector,
        page: await getDocumentVector(documents),
      },
    ])
  const examples = await encode([
    ...training,
    ...(await createCorruptedQuestions(training, context, { share: 1, seed: 0 })),
  ])
  const baselines = Object.values(BASELINES).map((network) => {
    const { bytes } = fitPublishedFusion(examples, { network, onProgress: engine.onProgress })
    return createHeads({ runtime: async () => ort, load: async () => bytes })
  })
  const rows = []
  for (const [set, questions] of Object.entries(cases)) {
    const encoded = await encode(questions)
    const cells: string[] = []
    for (const heads of baselines) {
      const probabilities = await Promise.all(encoded.map((vectors) => heads.unanswerable(vectors)))
      cells.push(
        formatCell(
          questions.map((question, index) => ({
            ...question,
            absent: probabilities[index]!,
            answered: probabilities[index]! < 0.5,
          })),
        ),
      )
    }
    rows.push([set, questions.length, ...cells, formatCell(await predictWithShippedHead(questions, context))])
  }
  const title = `Refusal (area under the ROC curve / Matthews correlation) over ${name}, fitted on ${examples.length} questions`
  printTable(title, ['', 'questions', ...Object.keys(BASELINES), 'widened'], rows)
}

function predictWithShippedHead(questions: LabelledQuestion[], context: TrainingContext): Promise<Prediction[]> {
  const { engine } = context
  return collectExamples('Asking', questions, context, async (documents, labelledQuestion) => {
    const query = await parseQuery({ question: labelledQuestion.question, documents, engine })
    const retrieval = await retrievePassages({ documents, query, engine })
    const fusion = await runReaders({ documents, query, retrieval, engine, mode: 'fast' })
    return [
      {
        ...labelledQuestion,
        absent: fusion.absent,
        answered: selectAnswer({ mode: 'fast', documents, query, retrieval, fusion, engine }).answered,
      },
    ]
  })
}

function formatCell(predictions: Prediction[]): string {
  const { refusalMcc } = computeScores(
    predictions,
    predictions.map(({ id, answered }) => ({ id, answered })),
  )
  return `${formatAreaUnderCurve(predictions)} / ${refusalMcc?.toFixed(2) ?? '-'}`
}

function getMeanPassageVector({ entries }: DocumentSet): Float32Array {
  const count = entries.reduce((sum, { index }) => sum + index.passages.length, 0)
  const mean = new Float32Array(TEXT_VECTOR_WIDTH)
  for (const { vectors } of entries.map(({ index }) => index)) {
    for (let index = 0; index < vectors.length; index++)
      mean[index % TEXT_VECTOR_WIDTH]! += vectors[index]! / (VECTOR_SCALE * count)
  }
  return mean
}
