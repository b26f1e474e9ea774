import type { Span } from '../page.ts'
import { compactText } from './terms.ts'

/** Each run of whole `words` that has the letters and digits of `text`, whatever its case, spacing and punctuation. */
export function findText(text: string, words: readonly string[]): Span[] {
  const target = compactText(text)
  const compacted = words.map(compactText)
  const spans: Span[] = []
  for (const [from, first] of compacted.entries()) {
    if (!first) continue
    let joined = ''
    for (let to = from + 1; to <= words.length && target.startsWith(joined) && joined !== target; to++) {
      joined += compacted[to - 1]
      if (joined === target) spans.push({ from, to })
    }
  }
  return spans
}
