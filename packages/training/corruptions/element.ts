import { type Context, countOccurrences, findUnrelatedSwaps, type Swap } from './evidence.ts'

export const ELEMENT = /\b(table|figure|chart|exhibit|schedule|appendix|section|note) (\d{1,3})(?![.,-]?\w)/gi

/** Swaps "Table 2" for an element about something else or, failing that, for the one after the last table. */
export function findElementSwaps(context: Context): Swap[] {
  const text = context.pageTexts.join('\n')
  return [...context.question.matchAll(ELEMENT)]
    .filter(([element]) => countOccurrences(text, element))
    .flatMap((match) => {
      const swaps = findUnrelatedSwaps(context, match, ELEMENT)
      // Sections and notes are often headed by a bare number, so the last one cannot be determined.
      if (swaps.length || /section|note/i.test(match[1]!)) return swaps
      const numbers = Array.from(text.matchAll(new RegExp(`\\b${match[1]}\\s+(\\d+)`, 'gi')), (matched) =>
        Number(matched[1]),
      )
      return [{ match, replacement: `${match[1]} ${Math.max(...numbers) + 1}` }]
    })
}
