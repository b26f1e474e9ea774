import { maxBy, uniqBy } from 'es-toolkit'
import type { GeneratedAnswer } from '../../../ports/encoders.ts'
import type { Location, Proposal } from '../../candidate.ts'
import type { ReaderContext } from '../reader.ts'
import { computeSpanFeatures, findBestSpans, getSpanLogit } from '../span-logits.ts'
import { type LocatedText, locateWindowSpan } from './locate-answer.ts'
import type { Window } from './render-window.ts'

const MAX_OWN_SPANS = 3
const MAX_RATED_CANDIDATES = 12

/** The pointer head's best spans, and its ratings of the earlier readers' candidates that lie in the window. */
export function proposePointerSpans(output: GeneratedAnswer, window: Window, { fusion }: ReaderContext): Proposal[] {
  const own = uniqBy(listBestSpans(output, window), ({ text }) => text).slice(0, MAX_OWN_SPANS)
  const rated = fusion.candidates
    .filter(({ kind }) => kind === 'span')
    .slice(0, MAX_RATED_CANDIDATES)
    .flatMap(({ proposals }) => {
      const occurrences = proposals.flatMap((proposal) => findInWindow(proposal, window) ?? [])
      return maxBy(occurrences, ({ windowSpan }) => getSpanLogit(output, windowSpan)) ?? []
    })
  return [...own, ...rated].map(({ windowSpan, ...location }): Proposal => {
    const features = computeSpanFeatures(output, windowSpan)
    return { ...location, kind: 'span', source: 'pointer', score: features.share * features.overNone, features }
  })
}

/** Best first. */
export function listBestSpans(output: GeneratedAnswer, window: Window, maxWords?: number): LocatedText[] {
  return findBestSpans(output, maxWords).flatMap((span) => locateWindowSpan(window, span) ?? [])
}

function findInWindow(
  { page, span, below, text }: Location & { text: string },
  { positions }: Window,
): LocatedText | undefined {
  if (!span) return undefined
  const [from, last] = [span.from, (below?.at(-1) ?? span).to - 1].map((index) =>
    positions.findIndex((position) => position?.page.number === page.number && position.index === index),
  ) as [number, number]
  return from >= 0 && last >= from ? { page, span, below, text, windowSpan: { from, to: last + 1 } } : undefined
}
