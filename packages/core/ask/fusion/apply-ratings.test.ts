import { expect, test } from 'vitest'
import type { ScoredCandidate } from '../candidate.ts'
import { applyRatings } from './apply-ratings.ts'

function createCandidate(text: string, number, probability: number, rating?: number) {
  const page = { number, origin: 'ocr' }
  const proposals = rating === undefined ? [] : [{ source: 'rating', page, score: rating }]
  return { kind: 'span', text, page, probability, proposals } as ScoredCandidate
}

const candidates = [
  createCandidate('misread', 1, 0.3, 0.001),
  createCandidate('seen', 1, 0.2, 0.9),
  createCandidate('unrated', 1, 0.4),
]

test("the page reader's ratings reorder the rated candidates, and leave the others unchanged", () => {
  const corrected = applyRatings({ candidates, absent: 0.1, missed: 0 }).candidates
  expect(corrected.map(({ text }) => text)).toEqual(['seen', 'unrated', 'misread'])
  expect(corrected[1]!.probability).toBeCloseTo(0.4)
  expect(corrected[0]!.probability + corrected[2]!.probability).toBeCloseTo(0.5)
})
