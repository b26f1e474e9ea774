import { describe, expect, test } from 'vitest'
import { readSettings } from '../../core/settings.ts'
import { pullModel } from '../inventory.ts'
import { openModels } from '../models.ts'
import { modelSettings } from '../settings.ts'
import { readFixture } from '../testing/reference.ts'
import { ensureSeededWeights } from '../testing/seeded-weights.ts'
import { comparePix2Struct, compareSiglip, compareSmolVlm } from '../testing/vision-errors.ts'

describe.each([
  { precision: 'fp32', tolerance: 1e-3, logTolerance: 1e-3 },
  { precision: 'int8', tolerance: 0.1, logTolerance: 0.3 },
] as const)('in $precision', ({ precision, tolerance, logTolerance }) => {
  const settings = readSettings(modelSettings, process.env, { precision })

  test('SmolVLM matches Transformers', async () => {
    const { vectors, text, expectedText, logProbabilities } = await compareSmolVlm(settings, 'real')
    expect(vectors).toBeLessThan(tolerance)
    expect(logProbabilities).toBeLessThan(logTolerance)
    expect(text).toBe(expectedText)
    expect(text).toContain('975.00')
  })

  test('SmolVLM scores the correct figure above a wrong one, and as highly as when it generates it', async () => {
    const models = openModels({ settings })
    const features = await models.encodePage({ reader: 'smolvlm', image: readFixture('page.png') })
    const request = { reader: 'smolvlm', features, question: 'What is the total due?' } as const
    const generated = await models.readPage(request)
    const { ratings } = await models.readPage({ ...request, options: [generated.text, '$379.00'] })
    await models.close()
    expect(Math.abs(ratings[0]! - generated.logProbability)).toBeLessThan(0.3)
    expect(ratings[1]).toBeLessThan(ratings[0]! - 3)
  })

  test('SigLIP matches Transformers', async () => {
    const { page, question } = await compareSiglip(settings, 'real')
    expect(Math.max(page, question)).toBeLessThan(tolerance)
  })

  test('Pix2Struct matches Transformers at its real size, with seeded weights', async () => {
    const weights = await ensureSeededWeights('real-size')
    const { states, ids, expectedIds, firstLogProbability } = await comparePix2Struct(
      { ...settings, weights },
      'real-size',
    )
    expect(states).toBeLessThan(tolerance)
    expect(firstLogProbability).toBeLessThan(logTolerance)
    if (precision === 'fp32') expect(ids).toEqual(expectedIds)
  })

  test('Pix2Struct reads a page with its real weights', async ({ skip }) => {
    await pullModel('pix2struct', { settings }).catch((error) => {
      if (error.message.startsWith('Could not download')) skip(error.message)
      throw error
    })
    const models = openModels({ settings })
    const features = await models.encodePage({ reader: 'pix2struct', image: readFixture('page.png') })
    const { text } = await models.readPage({ reader: 'pix2struct', features, question: 'What is the invoice number?' })
    await models.close()
    expect(text).toBe('48213')
  })
})
