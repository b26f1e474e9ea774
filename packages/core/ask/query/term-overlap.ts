import { sum, sumBy } from 'es-toolkit'
import { distance } from 'fastest-levenshtein'
import { ENGLISH_ANALYZER } from '../../languages/analyzer.ts'
import type { Query, Term } from './query.ts'

export type Overlap = {
  /** The fraction of the query's terms that the text contains, weighted by IDF. */
  recall: number
  /** The fraction of the text's terms that the query contains. */
  precision: number
}

export function measureOverlap({ terms, analyzer }: Query, text: string): Overlap {
  const textTerms = (analyzer ?? ENGLISH_ANALYZER).extractLabelTerms(text)
  if (textTerms.length === 0 || terms.length === 0) return { recall: 0, precision: 0 }
  const similarities = textTerms.map(() => 0)
  const matchedWeight = sumBy(terms, (term) => {
    let maxSimilarity = 0
    for (const [index, textTerm] of textTerms.entries()) {
      const similarity = computeSimilarity(term.text, textTerm)
      similarities[index] = Math.max(similarities[index]!, similarity)
      maxSimilarity = Math.max(maxSimilarity, similarity)
    }
    return maxSimilarity * getTermWeight(term)
  })
  return { recall: matchedWeight / sumBy(terms, getTermWeight), precision: sum(similarities) / textTerms.length }
}

/** The recall of the query's names and numbers; 1 if it has none. */
export function measureNameRecall(query: Query, text: string): number {
  const terms = query.terms.filter(({ isName }) => isName)
  return terms.length === 0 ? 1 : measureOverlap({ ...query, terms }, text).recall
}

function getTermWeight({ idf }: Term): number {
  return 2 + Math.min(idf, 4)
}

/** Tolerates an abbreviation or an OCR error in a word, but no difference in a number. */
export function computeSimilarity(a: string, b: string): number {
  if (a === b) return 1
  const minLength = Math.min(a.length, b.length)
  if (minLength < 3 || a[0]! <= '9' || b[0]! <= '9') return 0
  if (a.startsWith(b) || b.startsWith(a)) return minLength > 3 ? 0.8 : 0.5
  const maxDistance = minLength >= 8 ? 2 : minLength >= 5 ? 1 : 0
  return maxDistance > 0 && Math.abs(a.length - b.length) <= maxDistance && distance(a, b) <= maxDistance ? 0.7 : 0
}
