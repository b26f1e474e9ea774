import { uniqBy } from 'es-toolkit'
import type { Answer } from '../../answer.ts'
import type { Mode } from '../../modes.ts'
import type { AskContext } from '../context.ts'
import type { FusionResult } from '../fusion/score-candidates.ts'
import type { Query } from '../query/query.ts'
import { getLikeliestKind } from '../query/question-kind.ts'
import type { Retrieval } from '../retrieval/retrieve-passages.ts'
import { listAlternatives } from './alternatives.ts'
import { citeCandidate } from './citation.ts'
import { createAnswer, createRefusal } from './create-answer.ts'
import { includeSign } from './include-sign.ts'
import { getItems } from './items.ts'

type DecisionContext = AskContext & { mode: Mode; query: Query; retrieval: Retrieval; fusion: FusionResult }

const ABSENT_THRESHOLD = 0.5
// The reranker's logit above which a refusal cites the best candidate's sentence.
const MIN_CITED_RELEVANCE = -3

/** Returns the best candidate, of any kind, if its probability reaches the threshold, and otherwise a refusal. */
export function selectAnswer({ documents, mode, query, retrieval, fusion, engine }: DecisionContext): Answer {
  const { pages, passages } = retrieval
  const { threshold } = engine.settings
  const [best, ...others] = uniqBy(fusion.candidates.map(includeSign), ({ text }) => text)
  const refusal = { confidence: fusion.absent, pages, citations: [] }
  // A threshold of 0 requests an answer in every case.
  if (!best || (fusion.absent > ABSENT_THRESHOLD && threshold > 0)) return createRefusal(documents, refusal)

  const citations = citeCandidate(best)
  if (best.probability >= threshold) {
    const items = getItems(best, query)
    return {
      ...createAnswer(documents, best, { confidence: best.probability, pages, citations }),
      kind: items ? 'list' : best.kind,
      alternatives: listAlternatives(best, others),
      ...(items && { items }),
      ...(best.kind === 'computed' && { expression: best.expression }),
    }
  }
  const kind = getLikeliestKind(query)
  const needsReasoning = kind !== 'span' && kind !== 'list' && best.kind !== kind
  if (needsReasoning && (mode === 'fast' || fusion.missed > best.probability)) {
    const isRelevant = (passages[0]?.relevance ?? -Infinity) > MIN_CITED_RELEVANCE
    const outcome = { confidence: 1 - best.probability, pages, citations: isRelevant ? citations : [] }
    return createRefusal(documents, outcome, 'needs_reasoning')
  }
  const outcome = createRefusal(documents, { ...refusal, pages: [best.page.number, ...pages] })
  if (outcome.reason !== 'not_found') return outcome
  return {
    ...outcome,
    reason: 'low_confidence',
    alternatives: listAlternatives(best, others, { isGuess: true }),
  }
}
