import type { AskContext } from '../ask/context.ts'
import { parseQuery } from '../ask/query/parse-query.ts'
import { type Hit, searchPassages } from '../ask/retrieval/search-passages.ts'

/** `relevance` is a logit. */
export type RankedHit = Hit & { relevance: number }

// The weight of the cosine similarity against BM25 scaled to at most 1.
const SIMILARITY_WEIGHT = 2
// The reranker is weak on codes and rare names, so a passage gains this logit for having all the query's terms.
const RECALL_WEIGHT = 4
// The reranker's logit below which a passage that shares no term with the query is off topic.
const OFF_TOPIC_RELEVANCE = -9

/** Up to `count` passages by BM25 and similarity, in the reranker's order. */
export async function rankPassages(text: string, count: number, context: AskContext): Promise<RankedHit[]> {
  const { documents, engine, signal } = context
  const query = await parseQuery({ ...context, question: text })
  const hits = searchPassages(documents, query, () => false)
  const maxBm25 = Math.max(1e-6, ...hits.map(({ bm25 }) => bm25))
  const getScore = ({ bm25, similarity }: Hit): number => bm25 / maxBm25 + SIMILARITY_WEIGHT * similarity
  const top = hits.sort((a, b) => getScore(b) - getScore(a)).slice(0, count)
  if (top.length === 0) return []
  const logits = await engine.encoders.rerank({ question: text, texts: top.map((hit) => hit.text) }, { signal })
  return top
    .map((hit, index) => ({ ...hit, relevance: logits[index]! + RECALL_WEIGHT * hit.recall }))
    .filter(({ recall, relevance }) => recall > 0 || relevance > OFF_TOPIC_RELEVANCE)
    .sort((a, b) => b.relevance - a.relevance)
}
