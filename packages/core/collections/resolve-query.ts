import type { EngineContext } from '../ask/context.ts'
import { withDocumentSet } from '../ask/document-set.ts'
import { resolveFollowUp } from '../ask/query/follow-up/resolve-follow-up.ts'
import { getLikeliestKind, predictKind } from '../ask/query/question-kind.ts'
import type { Turn } from '../history.ts'
import { LIMITS } from '../limits.ts'
import { checkQuestion } from '../text/question.ts'
import { type CollectionQuery, parseCollectionQuery } from './parse-collection-query.ts'

export type ResolvedQuery = {
  query: CollectionQuery
  /** The turns against which each document resolves the question. */
  history?: Turn[]
}

/** Parses `question`. A follow-up that names no document goes to the one that `turns` named last. */
export async function resolveQuery(
  question: string,
  turns: readonly Turn[],
  context: EngineContext,
): Promise<ResolvedQuery> {
  const query = await parseQuestion(checkQuestion(question), context)
  const history = turns.slice(-LIMITS.historyTurns).filter((turn) => /[\p{L}\p{N}]/u.test(turn.question))
  if (history.length === 0 || query.condition !== undefined) return { query }
  // "And invoice 42?" takes the rest from the previous question.
  if (query.required.length > 0) return { query: await resolveAcrossDocuments(query.text, history, context) }
  const queries: CollectionQuery[] = []
  for (const [index, turn] of history.entries()) {
    const parsed = await parseQuestion(turn.question, context)
    const namesDocument = parsed.required.length > 0
    queries.push(namesDocument ? await resolveAcrossDocuments(turn.question, history.slice(0, index), context) : parsed)
  }
  const namedIndex = queries.findLastIndex(({ required, condition }) => required.length > 0 || condition !== undefined)
  const named = queries[namedIndex]
  if (!named || named.condition !== undefined)
    return { query: await resolveAcrossDocuments(query.text, history, context) }
  const { required, parties, noun } = named
  return {
    query: { ...query, required, parties, noun },
    history: history.map((turn, index) => ({ ...turn, question: queries[index]!.documentQuestion })).slice(namedIndex),
  }
}

async function parseQuestion(question: string, { engine }: EngineContext): Promise<CollectionQuery> {
  return parseCollectionQuery(question, getLikeliestKind(await predictKind(question, engine.heads)) === 'yes-no')
}

function resolveAcrossDocuments(
  question: string,
  history: readonly Turn[],
  context: EngineContext,
): Promise<CollectionQuery> {
  // No document is known yet, so the question counts as English.
  return withDocumentSet([], undefined, context.engine, async (documents) =>
    parseQuestion(await resolveFollowUp(question, history, { ...context, documents }), context),
  )
}
