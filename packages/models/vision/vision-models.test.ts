import { describe, expect, test } from 'vitest'
import { createTestModelSettings } from '../testing/test-encoders.ts'
import { comparePix2Struct, compareSiglip, compareSmolVlm } from '../testing/vision-errors.ts'

describe.each([
  { precision: 'fp32', tolerance: 5e-4, sameTokens: 32 },
  { precision: 'fp16', tolerance: 5e-3, sameTokens: 32 },
  // Seeded weights often make two tokens almost equally likely, and one different token changes all that follows.
  { precision: 'int8', tolerance: 0.05, sameTokens: 3 },
] as const)('tiny seeded models in $precision match Transformers', async ({ precision, tolerance, sameTokens }) => {
  const settings = await createTestModelSettings({ precision, threads: 1 })

  test('SmolVLM', async () => {
    const { vectors, text, expectedText, logProbabilities } = await compareSmolVlm(settings, 'tiny')
    expect(vectors).toBeLessThan(tolerance)
    expect(text.slice(0, sameTokens)).toBe(expectedText.slice(0, sameTokens))
    if (sameTokens === 32) expect(logProbabilities).toBeLessThan(tolerance)
  })

  test('SigLIP', async () => {
    const { page, question } = await compareSiglip(settings, 'tiny')
    expect(Math.max(page, question)).toBeLessThan(tolerance)
  })

  test('Pix2Struct', async () => {
    const { states, ids, expectedIds, logProbabilities } = await comparePix2Struct(settings, 'tiny')
    expect(states).toBeLessThan(tolerance)
    expect(ids.slice(0, sameTokens)).toEqual(expectedIds.slice(0, sameTokens))
    if (sameTokens === 32) expect(logProbabilities).toBeLessThan(2 * tolerance)
  })
})
