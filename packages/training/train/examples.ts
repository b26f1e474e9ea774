// The examples come from the engine's own steps, so that a head's training inputs match its inference inputs.

import type { Candidate } from '../../core/ask/candidate.ts'
import type { AskContext } from '../../core/ask/context.ts'
import type { DocumentSet } from '../../core/ask/document-set.ts'
import { getErrorProbability } from '../../core/ask/fusion/score-candidates.ts'
import { parseQuery } from '../../core/ask/query/parse-query.ts'
import { loadBestPages, scanImageReader } from '../../core/ask/readers/image/reader.ts'
import { type Reader, type ReaderContext, STAGE_COSTS } from '../../core/ask/readers/reader.ts'
import { type RunReadersOptions, runStages } from '../../core/ask/readers/run-readers.ts'
import { createRankingInput } from '../../core/ask/retrieval/ranking-input.ts'
import { retrievePassages } from '../../core/ask/retrieval/retrieve-passages.ts'
import type { Hit } from '../../core/ask/retrieval/search-passages.ts'
import type { Mode } from '../../core/modes.ts'
import { isImagePage } from '../../core/page.ts'
import { getMeanPageVector, listReadablePages, renderPageImage } from '../../core/paper/ask-as-published.ts'
import { compactText } from '../../core/text/terms.ts'
import type { LabelledQuestion } from '../datasets/question.ts'
import type { Random } from '../datasets/random.ts'
import type { FusionExample } from '../heads/fit-fusion.ts'
import type { PublishedExample } from '../heads/fit-published.ts'
import type { RankingExample } from '../heads/fit-ranking.ts'
import { matchesLabels } from '../metrics/is-correct.ts'
import type { ScorerExample, StateLoader } from '../scorer/fit-scorer.ts'
import { type Budget, getPageEmbeddingsWithinBudget } from './budget.ts'
import type { TrainingContext } from './training-context.ts'

type FeatureNames = { names: readonly string[] }

export type ReaderSelector = (reader: Reader, context: ReaderContext) => Promise<boolean | undefined>

export type Budgets = {
  /** For the page reader. */
  pageImages: Budget
  /** For SigLIP. Undefined for the heads that do not use its vectors. */
  pageEmbeddings?: Budget
}

/** The negative pages that are encoded per question. Each training step samples one of them. */
const NEGATIVE_PAGE_COUNT = 2
/** T5 and the page reader are expensive, so their examples are few. */
const SLOW_READER_WEIGHT = 2
/** Text readers run more often than in inference, as the new head will be uncertain of other questions than the old. */
const EXPLORATION_FACTOR = 0.3

export async function createRankingExamples(
  context: AskContext,
  labelledQuestion: LabelledQuestion,
  budgets: Budgets,
): Promise<(RankingExample & FeatureNames)[]> {
  const { documents } = context
  const query = await parseQuery({ ...context, question: labelledQuestion.question })
  const pageEmbeddings = await getPageEmbeddingsWithinBudget(budgets.pageEmbeddings, { ...context, query })
  const { hits, input } = createRankingInput(documents, query, pageEmbeddings)
  if (!labelledQuestion.answerable || hits.length === 0) return []
  return [{ ...input, document: getDocumentId(documents), isCorrect: labelPassages(hits, labelledQuestion) }]
}

/** One example for each stage of readers after which the head runs. */
export async function createFusionExamples(
  context: AskContext,
  labelledQuestion: LabelledQuestion,
  { budgets, mode, selectReader }: { budgets: Budgets; mode: Mode; selectReader?: ReaderSelector },
): Promise<(FusionExample & FeatureNames)[]> {
  const { documents } = context
  const { question, answerable } = labelledQuestion
  const query = await parseQuery({ ...context, question })
  const pageEmbeddings = await getPageEmbeddingsWithinBudget(budgets.pageEmbeddings, { ...context, query })
  const retrieval = await retrievePassages({ ...context, query, pageEmbeddings })
  const shouldRun: RunReadersOptions['shouldRun'] = async (reader, readerContext) => {
    const decision = await selectReader?.(reader, readerContext)
    if (decision !== undefined) return decision
    const isConfident = getErrorProbability(readerContext.fusion) < EXPLORATION_FACTOR * reader.cost
    if (!reader.sources.includes('look')) return reader.isApplicable({ ...readerContext, isConfident })
    if (!reader.isApplicable(readerContext)) return false
    const [page] = await loadBestPages(readerContext, 1)
    const isRead = page !== undefined && (reader !== scanImageReader || isImagePage(page))
    return isRead && budgets.pageImages(`${documents.id} ${page.number}`, 1)
  }
  const options = { ...context, query, retrieval, mode: mode === 'fast' ? mode : 'auto', shouldRun } as const
  return (await Array.fromAsync(runStages(options))).map(({ readers, batch }) => {
    const labels = batch.candidates.map((candidate) => isCandidateCorrect(candidate, labelledQuestion))
    const isCorrect = labels.every((label) => label !== undefined) ? labels : undefined
    const weight = readers.some(({ cost }) => cost > STAGE_COSTS.derived) ? SLOW_READER_WEIGHT : 1
    return { ...batch.input, document: getDocumentId(documents), answerable, isCorrect, weight }
  })
}

function isCandidateCorrect({ kind, text }: Candidate, labels: LabelledQuestion): boolean | undefined {
  // A "No" on the page is not the answer to a yes-or-no question, and a passage that mentions some items is no list.
  const isWrongKind =
    (labels.kind === 'yes-no' && kind !== 'yes-no') || (kind === 'passage' && labels.items !== undefined)
  return isWrongKind ? false : matchesLabels(text, labels)
}

export async function createPublishedExamples(
  context: AskContext,
  { question, answerable }: LabelledQuestion,
  budget: Budget,
): Promise<PublishedExample[]> {
  const { documents } = context
  if (listReadablePages(documents).length === 0 || !budget(documents.id, documents.selectedPages.length)) return []
  const { vector } = await parseQuery({ ...context, question })
  return [{ document: getDocumentId(documents), question: vector, page: await getMeanPageVector(context), answerable }]
}

/** The text reader encodes one passage at a time, so a retrieved passage represents its page. */
export async function createTextScorerExamples(
  documents: DocumentSet,
  labelledQuestion: LabelledQuestion,
  { engine, states }: TrainingContext,
  random: Random,
): Promise<ScorerExample[]> {
  if (!labelledQuestion.answerable) return []
  const query = await parseQuery({ question: labelledQuestion.question, documents, engine })
  const { hits } = createRankingInput(documents, query)
  const labels = labelPassages(hits, labelledQuestion)
  const positives = hits.filter((_, index) => labels[index])
  const negatives = hits.filter(
    ({ page }) => !labelledQuestion.pages.includes(page) && !positives.some((hit) => hit.page === page),
  )
  const encode = ({ text }: Hit): Promise<StateLoader> =>
    states.getTextStates({ question: query.text, words: text.split(' ') })
  return createScorerExample(documents, positives, negatives, encode, random)
}

export async function createPageScorerExamples(
  documents: DocumentSet,
  { question, pages }: LabelledQuestion,
  { states }: TrainingContext,
  random: Random,
): Promise<ScorerExample[]> {
  const positives = listReadablePages(documents).filter((page) => pages.includes(page))
  const negatives = listReadablePages(documents).filter((page) => !pages.includes(page))
  const encode = async (page: number): Promise<StateLoader> =>
    states.getPageStates({ question, image: await renderPageImage(documents, page) })
  return createScorerExample(documents, positives, negatives, encode, random)
}

async function createScorerExample<Part>(
  documents: DocumentSet,
  positives: Part[],
  negatives: Part[],
  encode: (part: Part) => Promise<StateLoader>,
  random: Random,
): Promise<ScorerExample[]> {
  if (positives.length === 0 || negatives.length === 0) return []
  const [first, ...rest] = await Promise.all(
    [random.pick(positives), ...random.sample(negatives, NEGATIVE_PAGE_COUNT)].map(encode),
  )
  return [{ document: getDocumentId(documents), positive: first!, negatives: rest }]
}

/** Marks the passages on the correct pages that contain an accepted answer or, if none does, all on those pages. */
function labelPassages(hits: readonly Hit[], { answers, items = [], pages }: LabelledQuestion): boolean[] {
  const expectedTexts = [...answers, ...items].map(compactText).filter(Boolean)
  const isOnCorrectPage = hits.map(({ page }) => pages.includes(page))
  const containsAnswer = hits.map(
    ({ text }, index) =>
      (isOnCorrectPage[index]! || pages.length === 0) &&
      expectedTexts.some((answer) => compactText(text).includes(answer)),
  )
  return containsAnswer.includes(true) ? containsAnswer : isOnCorrectPage
}

/** The first file's id: questions on one multi-file document, as in MP-DocVQA, may use different numbers of files. */
function getDocumentId({ entries }: DocumentSet): string {
  return entries[0]!.manifest.id
}
