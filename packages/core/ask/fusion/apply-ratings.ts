import { sumBy } from 'es-toolkit'
import { isImagePage } from '../../page.ts'
import type { ScoredCandidate } from '../candidate.ts'
import type { FusionResult } from './score-candidates.ts'

const RATING_EXPONENT = 0.3
const MIN_RATING = 1e-4

/**
 * Redistributes the probability among the spans that the page reader rated on a scan. The head's scans are mostly
 * degraded PDFs, on which OCR is more accurate than on typed forms, so it gives the ratings too little weight.
 */
export function applyRatings(fusion: FusionResult): FusionResult {
  const rated = fusion.candidates.filter((candidate) => listRatings(candidate).length > 0)
  const getWeight = (candidate: ScoredCandidate): number =>
    candidate.probability * Math.max(MIN_RATING, ...listRatings(candidate)) ** RATING_EXPONENT
  const scale = sumBy(rated, ({ probability }) => probability) / (sumBy(rated, getWeight) || 1)
  const candidates = fusion.candidates.map((candidate) =>
    rated.includes(candidate) ? { ...candidate, probability: scale * getWeight(candidate) } : candidate,
  )
  return { ...fusion, candidates: candidates.sort((a, b) => b.probability - a.probability) }
}

function listRatings({ proposals }: ScoredCandidate): number[] {
  return proposals.filter(({ source, page }) => source === 'rating' && isImagePage(page)).map(({ score }) => score)
}
