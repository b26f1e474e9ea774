import { logSumExp } from '../../matrix.ts'
import type { Span } from '../../page.ts'
import type { TextReading } from '../../ports/encoders.ts'
import type { Features } from '../features.ts'

const MAX_ANSWER_WORDS = 30
const TOP_BOUNDARY_COUNT = 6

/** The keys of `computeSpanFeatures`. */
export const SPAN_FEATURE_NAMES = 'margin overNone share logShare startsInside endsInside anyMargin'

export function getSpanLogit({ starts, ends }: TextReading, { from, to }: Span): number {
  return starts[from]! + ends[to - 1]!
}

/** The text reader's most probable spans, best first. */
export function findBestSpans(reading: TextReading, maxWords = MAX_ANSWER_WORDS): Span[] {
  const findTopIndexes = (logits: Float32Array): number[] =>
    [...logits.keys()].sort((a, b) => logits[b]! - logits[a]!).slice(0, TOP_BOUNDARY_COUNT)
  const ends = findTopIndexes(reading.ends)
  return findTopIndexes(reading.starts)
    .flatMap((from) => ends.map((last) => ({ from, to: last + 1 })))
    .filter(({ from, to }) => to > from && to - from <= maxWords)
    .sort((a, b) => getSpanLogit(reading, b) - getSpanLogit(reading, a))
}

/** The probability of `span` against "no answer" (`overNone`) and against the passage's other spans (`share`). */
export function computeSpanFeatures(reading: TextReading, span: Span): Features & { share: number; overNone: number } {
  const { starts, ends, none } = reading
  const [startNormalizer, endNormalizer] = [logSumExp(starts), logSumExp(ends)]
  const margin = getSpanLogit(reading, span) - none
  const logProbability = getSpanLogit(reading, span) - startNormalizer - endNormalizer
  const getMassInSpan = (logits: Float32Array, normalizer: number): number =>
    Math.exp(logSumExp(logits.subarray(span.from, span.to)) - normalizer)
  return {
    margin: Math.max(margin, -25) / 10,
    overNone: 1 / (1 + Math.exp(-margin / 2)),
    share: Math.exp(logProbability),
    logShare: Math.max(logProbability, -15) / 5,
    startsInside: getMassInSpan(starts, startNormalizer),
    endsInside: getMassInSpan(ends, endNormalizer),
    anyMargin: Math.max(startNormalizer + endNormalizer - none, -25) / 10,
  }
}
