import { uniq } from 'es-toolkit'
import { extractTerms } from '../../core/text/terms.ts'
import type { Labels } from '../datasets/question.ts'

export type AnswerableQuestion = { question: string } & Pick<Labels, 'answers' | 'pages'>

/** A question with its document's text, a string for each page. */
export type Context = AnswerableQuestion & { pageTexts: readonly string[] }

/** Another text for a matched part of the question. */
export type Swap = { match: RegExpExecArray; replacement: string }

export function countOccurrences(text: string, phrase: string): number {
  const words = phrase.trim().split(/\s+/).map(RegExp.escape)
  return text.match(new RegExp(`(?<![\\p{L}\\p{N}])${words.join('\\s+')}(?![\\p{L}\\p{N}])`, 'giu'))?.length ?? 0
}

export function extractStems(text: string): string[] {
  return extractTerms(text).filter((term) => /^\p{L}{2}/u.test(term))
}

export function getEvidenceText({ pages, pageTexts }: Context): string {
  return pages.map((page) => pageTexts[page - 1] ?? '').join('\n')
}

/** The question's words, outside the match, that tie it to its evidence. */
export function findAnchors(context: Context, match: RegExpExecArray): string[] {
  const onPage = new Set(extractStems(getEvidenceText(context)))
  return uniq(extractStems(applySwap({ match, replacement: ' ' }))).filter((stem) => onPage.has(stem))
}

/**
 * The pages, from 1, that can't be expected to answer the rest of the question: they lack the answer and most of its
 * anchors. With no anchors, no page qualifies.
 */
export function findUnrelatedPages(context: Context, match: RegExpExecArray): Set<number> {
  const anchors = findAnchors(context, match)
  const isUnrelated = (text: string, page: number): boolean => {
    if (context.pages.includes(page) || context.answers.some((answer) => countOccurrences(text, answer))) return false
    const stems = new Set(extractStems(text))
    return stems.size > 0 && anchors.filter((anchor) => stems.has(anchor)).length < anchors.length / 2
  }
  return new Set(context.pageTexts.flatMap((text, index) => (isUnrelated(text, index + 1) ? [index + 1] : [])))
}

/** Swaps in each match of `pattern` in the document that occurs only on unrelated pages. */
export function findUnrelatedSwaps(context: Context, match: RegExpExecArray, pattern: RegExp): Swap[] {
  const unrelated = findUnrelatedPages(context, match)
  const [elsewhere, related] = [true, false].map((expected) =>
    context.pageTexts.filter((_, index) => unrelated.has(index + 1) === expected).join('\n'),
  )
  // Compared without case or punctuation.
  const tokenise = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []
  const nearby = ` ${tokenise(`${context.question}\n${related}`).join(' ')} `
  return uniq(Array.from(elsewhere!.matchAll(pattern), ([matched]) => matched))
    .filter((matched) => !nearby.includes(` ${tokenise(matched).join(' ')} `))
    .map((replacement) => ({ match, replacement }))
}

export function applySwap({ match, replacement }: Swap): string {
  return match.input.slice(0, match.index) + replacement + match.input.slice(match.index + match[0].length)
}
