import type { AskContext } from '../../core/ask/context.ts'
import type { Query } from '../../core/ask/query/query.ts'
import { getPageEmbeddings, type PageEmbeddings } from '../../core/ask/retrieval/page-vectors.ts'
import { PAGE_VECTOR_WIDTH } from '../../core/ports/encoders.ts'

/** Charges `pages` once per `key`, and returns whether they fit. A vision model takes seconds per page on a CPU. */
export type Budget = (key: string, pages: number) => boolean

export function createBudget(pages: number): Budget {
  const chargedKeys = new Set<string>()
  let remainingPages = pages
  return (key, cost) => {
    if (!chargedKeys.has(key) && cost <= remainingPages) {
      chargedKeys.add(key)
      remainingPages -= cost
    }
    return chargedKeys.has(key)
  }
}

/** Beyond the `budget`, the vectors are zero, so that the question still gives an example from its text. */
export async function getPageEmbeddingsWithinBudget(
  budget: Budget | undefined,
  context: AskContext & { query: Query },
): Promise<PageEmbeddings | undefined> {
  if (!budget) return undefined
  const { documents } = context
  if (budget(documents.id, documents.selectedPages.length)) return getPageEmbeddings(context)
  const zeroVector = new Float32Array(PAGE_VECTOR_WIDTH)
  return { vectors: documents.selectedPages.map(() => zeroVector), similarities: documents.selectedPages.map(() => 0) }
}
