import { sumBy } from 'es-toolkit'
import { type NumberedPage, overlaps, type Span } from '../../page.ts'
import type { Features } from '../features.ts'
import type { ReaderContext } from './reader.ts'

export type EvidenceContext = Pick<ReaderContext, 'query' | 'retrieval' | 'proposals'>

/** The keys of `computeEvidenceFeatures`. */
export const EVIDENCE_FEATURE_NAMES = 'passageProbability pageProbability readerSupport fieldSupport'

// Keeps a proposal among the candidates, whose number is limited.
const MIN_SCORE = 0.1

/** How strongly retrieval and the earlier readers point at `spans`. */
export function computeEvidenceFeatures(
  page: NumberedPage,
  spans: readonly Span[],
  { retrieval, proposals }: EvidenceContext,
): Features {
  const isOverlapping = (other: Span): boolean => spans.some((span) => overlaps(span, other))
  const passages = retrieval.passages.filter((passage) => passage.page === page.number)
  const inside = proposals.filter(
    (other) => other.page.number === page.number && other.span && isOverlapping(other.span),
  )
  const spanMass = sumBy(inside, ({ source, features }) =>
    source === 'passage' ? features.share! * Math.sqrt(features.chance!) : 0,
  )
  return {
    passageProbability: sumBy(passages.filter(isOverlapping), ({ probability }) => probability),
    pageProbability: sumBy(passages, ({ probability }) => probability),
    readerSupport: Math.sqrt(Math.min(1, spanMass)),
    fieldSupport: Math.max(0, ...inside.map(({ source, score }) => (source === 'field' ? score : 0))),
  }
}

/** A linear score. A feature that `features` lacks is 0. */
export function computeLogit(features: Features, weights: Features): number {
  return sumBy(Object.entries(weights), ([name, weight]) => weight * (features[name] ?? 0))
}

/** A proposal's `score`, from its probability among the reader's own proposals. */
export function toScore(probability: number): number {
  return MIN_SCORE + (1 - MIN_SCORE) * probability
}
