import type { AskContext } from '../context.ts'
import type { Query } from '../query/query.ts'

/** The logit of each text's relevance to the query, from the reranker for the documents' language. */
export function rerankTexts(
  texts: string[],
  { query, engine, signal }: Omit<AskContext, 'documents'> & { query: Query },
): Promise<Float32Array> {
  return engine.encoders[query.analyzer ? 'rerankMultilingual' : 'rerank']({ question: query.text, texts }, { signal })
}
