import { distance } from 'fastest-levenshtein'
import { getSpanText, type Page, type Span } from '../../page.ts'
import { compactText } from '../../text/terms.ts'
import type { Query } from '../query/query.ts'
import { measureOverlap } from '../query/term-overlap.ts'

const MIN_SIMILARITY = 0.6
const CONTEXT_WORD_COUNT = 8

/** The span with the least edit distance to a generated `text`. Ties go to the one preceded by the most query terms. */
export function alignText(text: string, page: Page, query: Query): { span: Span; similarity: number } | undefined {
  const target = compactText(text)
  const words = page.words.map((word) => compactText(word.text))
  let best: { span: Span; similarity: number; contextRecall: number } | undefined
  for (let from = 0; from < words.length; from++) {
    let joined = ''
    for (let to = from + 1; words[from] && to <= words.length && joined.length < 1.3 * target.length; to++) {
      joined += words[to - 1]
      const similarity = words[to - 1] ? 1 - distance(target, joined) / Math.max(target.length, joined.length) : 0
      if (similarity < (best?.similarity ?? MIN_SIMILARITY)) continue
      const context = getSpanText(page.words, { from: Math.max(0, from - CONTEXT_WORD_COUNT), to: from })
      const contextRecall = measureOverlap(query, context).recall
      if (!best || similarity > best.similarity || contextRecall > best.contextRecall)
        best = { span: { from, to }, similarity, contextRecall }
    }
  }
  return best
}
