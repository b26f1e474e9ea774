import { sum, sumBy } from 'es-toolkit'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import type { NumberedPage } from '../../page.ts'
import { engineSettings } from '../../settings.ts'
import type { Candidate } from '../candidate.ts'
import { applyVerdict } from './apply-verdict.ts'
import { EMPTY_FUSION, type FusionResult } from './score-candidates.ts'

const { llmWeight, threshold } = engineSettings.parse({})
const page = { number: 1 } as NumberedPage
const createCandidate = (text: string, fields = {}) => ({ kind: 'span', text, page, ...fields }) as Candidate

/** `probabilities` are those of "absent", "missed", and the candidates "answer 0", "answer 1" and so on. */
function createFusion([absent, missed, ...probabilities]: number[]): FusionResult {
  const candidates = probabilities.map((probability, index) => ({ ...createCandidate(`answer ${index}`), probability }))
  return { candidates: candidates.sort((a, b) => b.probability - a.probability), absent: absent!, missed: missed! }
}

const createDistribution = (total: number) =>
  fc
    .array(fc.nat(100), { minLength: 3, maxLength: 6 })
    .filter((weights) => sum(weights) > 0)
    .map((weights) => weights.map((weight) => (total * weight) / sum(weights)))
const anyCandidate = fc.option(
  fc.nat(5).map((index) => createCandidate(`answer ${index}`)),
  { nil: undefined },
)
const getProbability = ({ candidates, absent }: FusionResult, candidate?: Candidate) =>
  candidate ? (candidates.find(({ text }) => text === candidate.text)?.probability ?? 0) : absent

test("the result is a distribution in which the verdict's outcome is no less probable", async () => {
  await fc.assert(
    fc.property(createDistribution(1), anyCandidate, fc.integer({ min: 1, max: 1000 }), (prior, candidate, ratio) => {
      const fusion = createFusion(prior)
      const result = applyVerdict(fusion, { candidate, likelihoodRatio: ratio })
      expect(result.absent + result.missed + sumBy(result.candidates, (it) => it.probability)).toBeCloseTo(1, 9)
      expect(getProbability(result, candidate)).toBeGreaterThanOrEqual(getProbability(fusion, candidate) - 1e-9)
    }),
  )
})

test('with the default weight, no verdict overturns an answer at 0.95', async () => {
  await fc.assert(
    fc.property(createDistribution(0.05), anyCandidate, ([absent, missed, ...others], candidate) => {
      const fusion = createFusion([absent!, missed!, 0.95, ...others])
      const [best] = applyVerdict(fusion, { candidate, likelihoodRatio: llmWeight }).candidates
      expect(best!.text).toBe('answer 0')
      expect(best!.probability).toBeGreaterThan(threshold)
    }),
  )
})

test('with the default weight, every verdict decides a question whose likeliest outcome is at most 0.85', async () => {
  const doubtful = createDistribution(1).filter((prior) => Math.max(...prior) <= 0.85)
  await fc.assert(
    fc.property(doubtful, anyCandidate, (prior, candidate) => {
      const result = applyVerdict(createFusion(prior), { candidate, likelihoodRatio: llmWeight })
      expect(getProbability(result, candidate)).toBeGreaterThan(threshold)
    }),
  )
})

test('a likelihood ratio of 1 changes nothing', () => {
  const fusion = createFusion([0, 0.25, 0.5, 0.25])
  expect(applyVerdict(fusion, { likelihoodRatio: 1 })).toEqual(fusion)
})

test('a verdict answers a question that has no candidates', () => {
  const { candidates } = applyVerdict(EMPTY_FUSION, { candidate: createCandidate('Oregon'), likelihoodRatio: 15 })
  expect(candidates).toMatchObject([{ text: 'Oregon', probability: 15 / 16 }])
})

test.each([
  [0.6, 'State of Oregon'],
  [0.95, 'Oregon'],
])('a longer quotation supports a candidate at %s, and the answer is "%s"', (probability, text) => {
  const local = { ...createCandidate('Oregon', { span: { from: 2, to: 3 } }), probability }
  const candidate = createCandidate('State of Oregon', { span: { from: 0, to: 3 } })
  const fusion = { candidates: [local], absent: 0, missed: 1 - probability }
  const { candidates } = applyVerdict(fusion, { candidate, likelihoodRatio: llmWeight })
  expect(candidates.map((it) => it.text)).toEqual([text])
  expect(candidates[0]!.probability).toBeGreaterThan(0.95)
})
