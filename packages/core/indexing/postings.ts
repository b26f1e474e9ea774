import { type Analyzer, ENGLISH_ANALYZER } from '../languages/analyzer.ts'

/** An inverted index. Term `n` occurs in `passages` from `starts[n]` to `starts[n + 1]`, `counts` times in each. */
export type Postings = {
  /** Sorted. */
  terms: string[]
  starts: Uint32Array
  passages: Uint32Array
  counts: Uint8Array
  /** The number of terms in each passage. */
  lengths: Uint32Array
}

export function buildPostings(texts: readonly string[], { extractTerms }: Analyzer = ENGLISH_ANALYZER): Postings {
  const countsByTerm = new Map<string, Map<number, number>>()
  const lengths = Uint32Array.from(texts, (text, passage) => {
    const terms = extractTerms(text)
    for (const term of terms) {
      const counts = countsByTerm.get(term) ?? new Map<number, number>()
      countsByTerm.set(term, counts.set(passage, (counts.get(passage) ?? 0) + 1))
    }
    return terms.length
  })
  const terms = [...countsByTerm.keys()].sort()
  const lists = terms.map((term) => countsByTerm.get(term)!)
  const starts = new Uint32Array(terms.length + 1)
  for (const [index, list] of lists.entries()) starts[index + 1] = starts[index]! + list.size
  return {
    terms,
    starts,
    passages: Uint32Array.from(lists.flatMap((list) => [...list.keys()])),
    counts: Uint8Array.from(lists.flatMap((list) => [...list.values()].map((count) => Math.min(count, 255)))),
    lengths,
  }
}

/** The passages that contain `term`, with its count in each. */
export function findOccurrences(postings: Postings, term: string): { passages: Uint32Array; counts: Uint8Array } {
  const { terms, starts } = postings
  let [low, high] = [0, terms.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (terms[middle]! < term) low = middle + 1
    else high = middle
  }
  const [from, to] = terms[low] === term ? [starts[low], starts[low + 1]] : [0, 0]
  return { passages: postings.passages.subarray(from, to), counts: postings.counts.subarray(from, to) }
}
