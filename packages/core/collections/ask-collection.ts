import { round } from 'es-toolkit'
import type { Answer, Mode } from '../answer.ts'
import { type AskOptions, ask, resolveMode } from '../ask/ask.ts'
import { sumUsage } from '../ask/readers/llm/sum-usage.ts'
import { checkQuestion } from '../text/question.ts'
import { addSource, createCollectionRefusal } from './collection-answer.ts'
import { combineAnswers, getAnswerProbability, type WeightedAnswer } from './combine-answers.ts'
import { type CollectionContext, findCandidates } from './find-candidates.ts'
import { listMatches } from './list-matches.ts'
import { ignoreLostDocument } from './lost-document.ts'
import type { CollectionQuery } from './parse-collection-query.ts'
import { resolveQuery } from './resolve-query.ts'
import { type ScoredDocument, selectDocuments } from './select-documents.ts'

export type CollectionAskOptions = Omit<AskOptions, 'pages'>
type CollectionAskRequest = CollectionContext & CollectionAskOptions & { question: string }
/** `question` is the wording that gave `answer`. */
type Outcome = ScoredDocument & WeightedAnswer & { question: string }

const MAX_CANDIDATES = 16
const MAX_ASKED_DOCUMENTS = 4
// Any other mode can take seconds for each document.
const MAX_SLOW_DOCUMENTS = 2
// These confidences and probabilities are set, not fitted.
const CONFIDENCES = { missingDocument: 0.9, noPassage: 0.7 }
// That a name only identifies the document, and doesn't select one of its values.
const GENERIC_QUESTION_PROBABILITY = 0.85
// That the document which is meant lacks the answer. A question that names none means one that has it.
const ABSENT_ANSWER_PROBABILITIES = { named: 0.15, unnamed: 0.01 }

/** Finds the documents that `question` means, and then asks each of them. */
export async function askCollection(request: CollectionAskRequest): Promise<Answer> {
  const { engine, signal } = request
  signal?.throwIfAborted()
  const mode = await resolveMode(request.mode, engine)
  const { query, history } = await resolveQuery(request.question, request.history ?? [], request)
  engine.encoders.expectQuestion?.()
  const answer = await (query.condition === undefined
    ? answerQuery(query, { ...request, mode, history })
    : listMatches(query, request))
  return query.text === checkQuestion(request.question) ? answer : { ...answer, resolvedQuestion: query.text }
}

async function answerQuery(query: CollectionQuery, request: CollectionAskRequest & { mode: Mode }): Promise<Answer> {
  const { documents, isTruncated } = await findCandidates(query, MAX_CANDIDATES, request)
  const selected = await selectDocuments(query, documents, request)
  const outcomes = await askDocuments(query, selected.slice(0, MAX_ASKED_DOCUMENTS), request)
  if (outcomes.length === 0) return refuseMissingDocument(query)
  const answer = { ...combineAnswers(outcomes), ...sumUsage(outcomes.map((outcome) => outcome.answer)) }
  if (selected.length <= MAX_ASKED_DOCUMENTS) return answer
  const count = `${isTruncated ? 'At least ' : ''}${selected.length}`
  const warning = `${count} documents fit the question, and only ${outcomes.length} were read. Name a party, a number or a date.`
  return { ...answer, warnings: [...answer.warnings, warning] }
}

/** Mode `fast` chooses each document's wording and ranks the documents. The requested mode then runs on the best. */
async function askDocuments(
  query: CollectionQuery,
  selected: readonly ScoredDocument[],
  { engine, signal, history, mode: requestedMode }: CollectionAskRequest & { mode: Mode },
): Promise<Outcome[]> {
  const { documentQuestion, genericQuestion, required } = query
  const minProbability = ABSENT_ANSWER_PROBABILITIES[required.length > 0 ? 'named' : 'unnamed']

  async function askDocument(item: ScoredDocument, question: string, mode: Mode): Promise<Outcome | undefined> {
    const { document, score } = item
    const answer = await ignoreLostDocument(() =>
      ask({ documents: [document], question, mode, history, engine, signal }),
    )
    if (!answer) return undefined
    const factor = question === genericQuestion ? GENERIC_QUESTION_PROBABILITY : 1
    const confidence = answer.answered ? round(factor * answer.confidence, 3) : answer.confidence
    const logWeight = score + Math.log(Math.max(factor * getAnswerProbability(answer), minProbability))
    return { ...item, question, logWeight, answer: addSource({ ...answer, confidence }, document) }
  }
  async function chooseWording(item: ScoredDocument): Promise<Outcome | undefined> {
    const outcome = await askDocument(item, documentQuestion, 'fast')
    if (!outcome || !genericQuestion || !item.hasProminentReferences) return outcome
    if (getAnswerProbability(outcome.answer) >= GENERIC_QUESTION_PROBABILITY) return outcome
    const generic = await askDocument(item, genericQuestion, 'fast')
    const isBetter = generic && generic.logWeight > outcome.logWeight && generic.answer.answered
    return isBetter && generic.answer.confidence >= engine.settings.threshold ? generic : outcome
  }

  if (requestedMode !== 'fast' && selected.length <= MAX_SLOW_DOCUMENTS && !genericQuestion) {
    return rankOutcomes(selected, (item) => askDocument(item, documentQuestion, requestedMode))
  }
  const ranked = await rankOutcomes(selected, chooseWording)
  if (requestedMode === 'fast') return ranked
  return rankOutcomes(ranked, async (outcome, index) =>
    index < MAX_SLOW_DOCUMENTS ? askDocument(outcome, outcome.question, requestedMode) : outcome,
  )
}

/** One call at a time, so that a question takes no more of the models than one to a single document does. */
async function rankOutcomes<Item>(
  items: readonly Item[],
  getOutcome: (item: Item, index: number) => Promise<Outcome | undefined>,
): Promise<Outcome[]> {
  const outcomes: (Outcome | undefined)[] = []
  for (const [index, item] of items.entries()) outcomes.push(await getOutcome(item, index))
  return outcomes.filter((outcome) => outcome !== undefined).sort((a, b) => b.logWeight - a.logWeight)
}

function refuseMissingDocument({ required }: CollectionQuery): Answer {
  if (required.length === 0) return createCollectionRefusal('not_found', CONFIDENCES.noPassage)
  const names = required
    .toSorted((a, b) => a.from - b.from)
    .map(({ text }) => `"${text.replace(/(['’]s)?[?,:]*$/, '')}"`)
  const warning = `No document has ${new Intl.ListFormat('en').format(names)}.`
  return createCollectionRefusal('not_found', CONFIDENCES.missingDocument, [warning])
}
