import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { readSettings } from '../../core/settings.ts'
import { createFloatTensor, getFloats } from '../graph/session.ts'
import { bindSignal, loadModel } from '../load.ts'
import { modelSettings, type Precision } from '../settings.ts'
import { computeMaxDifference, computeRelativeError, readReference } from '../testing/reference.ts'
import { ensureSmallT5 } from '../testing/small-t5.ts'
import { definition, type T5 } from './graphs.ts'
import { createPrompt } from './prompt.ts'
import { generateAnswer, runEncoder } from './reader.ts'

const reference = readReference('t5')
const weights = await ensureSmallT5()
const question = reference.plain.question
const words = reference.plain.context.split(' ')

function loadSmallT5(directory: string, precision: Precision) {
  const settings = readSettings(modelSettings, process.env, { weights: directory, precision, threads: 1 })
  return loadModel(definition, { settings })
}

describe.each([
  { precision: 'fp32', stateTolerance: 1e-4, logitTolerance: 1e-3 },
  { precision: 'fp16', stateTolerance: 5e-3, logitTolerance: 0.05 },
  { precision: 'int8', stateTolerance: 0.1, logitTolerance: 0.5 },
] as const)('FLAN-T5 small with an adapter, in $precision', async ({ precision, stateTolerance, logitTolerance }) => {
  const model = await loadSmallT5(weights.adapted, precision)
  afterAll(model.close)

  test.each<typeof reference>(reference.adapted)('matches Transformers on $question', async (expected) => {
    const words = expected.context.split(' ')
    const { hidden } = await runEncoder(model, createPrompt(await model.tokenizer(), expected.question, words).ids)
    expect(computeRelativeError(getFloats(hidden), expected.states)).toBeLessThan(stateTolerance)

    const answer = await generateAnswer(model, expected.question, words)
    const getLogits = ({ starts, ends, none, unanswerable, yes }: typeof answer) => [
      ...starts,
      ...ends,
      none,
      Math.log(unanswerable),
      Math.log(yes),
    ]
    expect(computeMaxDifference(getLogits(answer), getLogits(expected))).toBeLessThan(logitTolerance)
    expect(answer.text).toBe(expected.text)
    expect(Math.abs(answer.logProbability - expected.logProbability)).toBeLessThan(logitTolerance)
    expect(Math.abs(answer.minLogProbability - expected.minLogProbability)).toBeLessThan(logitTolerance)
  })
})

test('without an adapter, generates as Transformers does and returns logits of 0', async () => {
  const model = await loadSmallT5(weights.plain, 'fp32')
  onTestFinished(model.close)
  expect(await generateAnswer(model, question, words)).toMatchObject({
    text: reference.plain.text,
    logProbability: expect.closeTo(reference.plain.logProbability, 3),
    starts: new Float32Array(words.length),
  })
})

describe('in int8', async () => {
  const model = await loadSmallT5(weights.adapted, 'int8')
  afterAll(model.close)

  function overrideOutput(name: string, values: Float32Array) {
    const run = vi.fn<T5['run']>(async (...args) => ({
      ...(await model.run(...args)),
      [name]: createFloatTensor(values, [1, 1, values.length]),
    }))
    return { ...model, run }
  }

  test.each([
    ['skips generation if "unanswerable" is above 0.98', 30, false],
    ['generates another answer if "unanswerable" is likeliest but below 0.98', 22, true],
  ])('%s', async (_, logit, isGenerated) => {
    const [unanswerableId] = (await model.tokenizer()).encode('unanswerable')
    const logits = new Float32Array(5000).with(unanswerableId!, logit).with(1, 20)
    const answer = await generateAnswer(overrideOutput('logits', logits), question, words)
    expect(answer).toMatchObject({ text: '', unanswerable: expect.closeTo(1 / (1 + Math.exp(20 - logit))) })
    expect(answer.logProbability < 0).toBe(isGenerated)
  })

  test('stops after 48 tokens, and omits unknown tokens from the text', async () => {
    const overridden = overrideOutput('logits', new Float32Array(5000).with(2, 1))
    const { text, logProbability, minLogProbability } = await generateAnswer(overridden, question, words)
    expect(text).toBe('')
    expect(logProbability).toBeCloseTo(48 * minLogProbability)
    expect(overridden.run).toHaveBeenCalledTimes(1 + 48)
  })

  test('stops between tokens when the signal is aborted', async () => {
    const controller = new AbortController()
    const abortable = bindSignal(model, { signal: controller.signal })
    const completedParts: string[] = []
    const run: T5['run'] = async (part, feeds) => {
      const outputs = await abortable.run(part, feeds)
      if (completedParts.push(part) === 2) controller.abort(new Error('cancelled'))
      return outputs
    }
    await expect(generateAnswer({ ...model, run }, question, words)).rejects.toThrow('cancelled')
    expect(completedParts).toEqual(['encoder', 'decoder'])
  })

  test('limits the question to 96 tokens and the prompt to 640, and keeps control tokens as text', async () => {
    const { ids, wordTokens } = createPrompt(await model.tokenizer(), 'why '.repeat(200), [
      '',
      '</s>',
      ...Array(700).fill('the'),
    ])
    expect([ids.length, ids.indexOf(1), wordTokens[0], ids[0]]).toEqual([640, 639, { first: 0, last: 0 }, 2])
    expect(ids.filter((id) => id === ids.at(-2))).toHaveLength(96)
  })

  test('returns finite values for an empty question and no words', async () => {
    const { starts, none, unanswerable, yes, logProbability } = await generateAnswer(model, '', [])
    expect([starts.length, Number.isFinite(none + unanswerable + yes + logProbability)]).toEqual([0, true])
  })
})
