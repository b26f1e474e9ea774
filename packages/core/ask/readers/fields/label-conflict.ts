import { dot } from '../../../matrix.ts'
import { extractTerms, tokenize } from '../../../text/terms.ts'
import type { EngineContext } from '../../context.ts'
import type { Features } from '../../features.ts'
import { embedPhrases } from '../../query/embed-phrases.ts'
import type { Query } from '../../query/query.ts'

/**
 * Compares each label with the query's key phrase after removing their common words. "Order number" is similar to
 * "tracking number" as a whole, but "order" is not similar to "tracking", whereas "client" is to "customer".
 */
export async function computeLabelConflicts(
  labels: readonly string[],
  { keyPhrase }: Query,
  context: EngineContext,
): Promise<Features[]> {
  const remainders = labels.map((label) => [subtractWords(keyPhrase, label), subtractWords(label, keyPhrase)] as const)
  const vectors = await embedPhrases(remainders.filter((pair) => pair.every(Boolean)).flat(), context)
  return remainders.map(([queryWords, labelWords]) => ({
    questionLeft: Number(queryWords !== ''),
    labelLeft: Number(labelWords !== ''),
    conflict: queryWords && labelWords ? 1 - dot(vectors.get(queryWords)!, vectors.get(labelWords)!) : 0,
  }))
}

function subtractWords(text: string, other: string): string {
  const otherTerms = new Set(extractTerms(other))
  return tokenize(text)
    .filter((token) => extractTerms(token).some((term) => !otherTerms.has(term)))
    .join(' ')
}
