import * as fc from 'fast-check'
import { afterAll, describe, expect, test } from 'vitest'
import { getRow } from '../../core/matrix.ts'
import { readSettings } from '../../core/settings.ts'
import { MODEL_DEFINITIONS } from '../definitions.ts'
import { loadModel } from '../load.ts'
import { openModels } from '../models.ts'
import { modelSettings } from '../settings.ts'
import { computeMaxDifference, computeRelativeError, readReference } from '../testing/reference.ts'
import { generateWindows } from './reader.ts'

const { question, texts, vectors, relevance, readings } = readReference('text')
const passages: string[][] = texts.map((text: string) => text.split(' '))
const settings = readSettings(modelSettings, process.env, { threads: 1 })
const findArgmax = (logits: ArrayLike<number>) => Array.from(logits).indexOf(Math.max(...Array.from(logits)))

describe.each([
  { precision: 'fp32', vector: 1e-4, logit: 1e-3 },
  { precision: 'fp16', vector: 5e-3, logit: 0.05 },
  { precision: 'int8', vector: 0.12, logit: 1 },
] as const)('in $precision, against Transformers', ({ precision, vector, logit }) => {
  const models = openModels({ settings: { ...settings, precision } })
  afterAll(models.close)

  test('MiniLM', async () => {
    const matrix = await models.embedTexts({ texts })
    for (const index of texts.keys())
      expect(computeRelativeError(getRow(matrix, index), vectors[index])).toBeLessThan(vector)
  })

  test('the reranker', async () => {
    expect(computeMaxDifference(await models.rerank({ question, texts }), relevance)).toBeLessThan(logit)
  })

  test('the text reader', async () => {
    for (const [index, { starts, ends, none }] of (await models.readTexts({ question, passages })).entries()) {
      const expected = readings[index]
      expect(
        computeMaxDifference([...starts, ...ends, none], [...expected.starts, ...expected.ends, expected.none]),
      ).toBeLessThan(logit)
      const states = await models.computeTextStates({ question, words: passages[index]! })
      expect(computeRelativeError(states.values, expected.hidden)).toBeLessThan(vector)
    }
  })
})

describe('on edge-case input', () => {
  const models = openModels({ settings })
  afterAll(models.close)

  test('finds an answer in a later window of a long passage', async () => {
    const words = `${'The supplier shall deliver the goods within thirty days. '.repeat(45)}${texts[0]}`.split(' ')
    const [{ starts, ends, none }] = (await models.readTexts({ question, passages: [words] })) as [(typeof readings)[0]]
    expect(words.slice(findArgmax(starts), findArgmax(ends) + 1).join(' ')).toMatch(
      /^(the )?(laws of the )?(State of )?Delaware,$/,
    )
    expect(Math.max(...starts) + Math.max(...ends)).toBeGreaterThan(none)
  })

  test('returns finite numbers for empty and overlong text', async () => {
    const unusualTexts = ['', ' ', '\0\ud800', 'x'.repeat(100_000), 'word '.repeat(600)]
    const long = 'why '.repeat(250)
    const read = await models.readTexts({ question: long, passages: [[], unusualTexts.slice(0, 4)] })
    const numbers = [
      ...(await models.embedTexts({ texts: unusualTexts })).values,
      ...(await models.rerank({ question: long, texts: unusualTexts })),
      ...read.flatMap(({ starts, ends, none }) => [...starts, ...ends, none]),
    ]
    expect(numbers.filter(Number.isFinite)).toHaveLength(5 * 384 + 5 + 10)
  })

  test.each([
    ['reranker', '[SEP]'],
    ['reader', '</s>'],
  ] as const)("the %s's tokenizer keeps %s as text", async (name, control) => {
    const tokenizer = await (await loadModel(MODEL_DEFINITIONS[name], { settings })).tokenizer()
    for (const text of [control, `a ${control} b`])
      expect(tokenizer.encode(text)).not.toContain(tokenizer.getControlId(control))
  })
})

test('each token is owned by exactly one window, which holds it', async () => {
  const property = fc.property(fc.nat(3000), fc.integer({ min: 280, max: 380 }), (length, size) => {
    let covered = 0
    for (const { from, to, owned } of generateWindows(length, size)) {
      expect(owned.from).toBe(covered)
      expect(from <= owned.from && owned.from <= owned.to && owned.to <= to && to - from <= size).toBe(true)
      covered = owned.to
    }
    expect(covered).toBe(length)
  })
  await fc.assert(property)
})
