import { mapValues, meanBy, range } from 'es-toolkit'
import { describe, expect, test } from 'vitest'
import { PinpageError } from '../../core/errors.ts'
import { createMatrix } from '../../core/matrix.ts'
import { PAGE_VECTOR_WIDTH, TEXT_VECTOR_WIDTH } from '../../core/ports/encoders.ts'
import { createHeadLoader } from '../../heads/head-loader.ts'
import { createHeads, resolveHead } from '../../heads/heads.ts'
import { ort } from '../../models/graph/session.ts'
import { createSeededRandom } from '../datasets/random.ts'
import { initialiseParameters } from '../fitting/initialise-parameters.ts'
import { sampleUniform } from '../fitting/noise.ts'
import { toWeights } from '../fitting/tensors.ts'
import { alignFeatures } from './align-features.ts'
import { compareHeads } from './compare-heads.ts'
import { type DecodedHead, decodeHead } from './decode-head.ts'
import { exportHead } from './export.ts'
import { createNetwork } from './networks.ts'
import { openHeads } from './open-heads.ts'
import { computeScaling } from './scaling.ts'
import { createFusionTuner } from './tune-fusion.ts'
import { createRankingTuner } from './tune-ranking.ts'

const random = createSeededRandom(0)
const names = ['first', 'second', 'third']
const sampleMatrix = (rowCount: number, width: number) => ({
  values: sampleUniform([rowCount, width], 1, random).values,
  width,
})
const createExample = (pageWidth = TEXT_VECTOR_WIDTH) => ({
  document: 'one',
  answerable: true,
  isCorrect: [true, false],
  evidence: sampleMatrix(2, names.length),
  question: sampleMatrix(1, TEXT_VECTOR_WIDTH).values,
  pages: sampleMatrix(2, pageWidth),
})
const encodeHead = ({ file, members, temperature, pageWidth, ...features }: DecodedHead) =>
  exportHead({
    members: members.map(toWeights),
    temperature,
    features,
    widths: pageWidth ? { question: TEXT_VECTOR_WIDTH, pages: pageWidth } : {},
    network: createNetwork(file.startsWith('ranking') ? 'ranking' : 'fusion', pageWidth !== undefined),
  })

function createRandomHead(kind: 'ranking' | 'fusion', pageWidth?: number): DecodedHead {
  const widths = { features: names.length, question: TEXT_VECTOR_WIDTH, pages: pageWidth ?? 0 }
  const network = createNetwork(kind, pageWidth !== undefined)
  return {
    file: `${kind}-text.onnx`,
    names,
    scaling: computeScaling([sampleMatrix(50, names.length)], names),
    members: range(2).map(() => initialiseParameters((ops) => network(ops, widths), random)),
    temperature: kind === 'fusion' ? 2 : 1,
    pageWidth,
  }
}

const openTextOnlyHeads = (bytes: Uint8Array) =>
  createHeads({
    runtime: async () => ort,
    load: async (file) =>
      file === 'fusion-text.onnx' ? bytes : Promise.reject(new PinpageError('model_missing', file)),
  })

describe('decodeHead', () => {
  test.each(['ranking-text.onnx', 'ranking-sight.onnx', 'fusion-text.onnx'] as const)(
    'recovers every parameter of the shipped %s',
    async (file) => {
      const head = decodeHead(file, await createHeadLoader({})(file))
      const bytes = encodeHead(head)
      expect(Buffer.from(bytes).equals(await createHeadLoader({})(file))).toBe(true)
    },
  )

  test('recovers a trunk with float16 weights', () => {
    const bytes = encodeHead(createRandomHead('fusion', TEXT_VECTOR_WIDTH))
    expect(Buffer.from(encodeHead(decodeHead('fusion-text.onnx', bytes))).equals(bytes)).toBe(true)
  })

  test('rejects a damaged file and a head of another kind', () => {
    for (const bytes of [Uint8Array.of(1, 2, 3), encodeHead(createRandomHead('ranking'))]) {
      expect(() => decodeHead('fusion-text.onnx', bytes)).toThrow(/can't be fine-tuned: .* pass --from-scratch/)
    }
  })
})

describe('alignFeatures', () => {
  const head = createRandomHead('ranking')

  test('preserves the outputs when features are added and reordered', async () => {
    const input = { set: 'text' as const, names: ['third', 'new', 'first', 'second'], features: sampleMatrix(5, 4) }
    const aligned = alignFeatures(head, input.names, [input.features])
    const expected = [...(await openHeads(encodeHead(head)).rank(input))]
    expect([...(await openHeads(encodeHead(aligned)).rank(input))]).toEqual(expected.map((x) => expect.closeTo(x, 5)))
    expect(aligned.scaling.factor[1]).toBeGreaterThan(0)
  })

  test('rejects a head that needs a removed feature', () => {
    expect(() => alignFeatures(head, ['first', 'third'], [sampleMatrix(5, 2)])).toThrow(/the feature "second"/)
  })
})

test('fine-tuning the ranking head learns a feature that its file lacks', async () => {
  const examples = range(40).map(() => ({
    document: 'one',
    isCorrect: [true, false],
    features: createMatrix(
      [1, 0].map((value) => [0, 0, 0, value]),
      4,
    ),
  }))
  const tuner = createRankingTuner(examples, createRandomHead('ranking'), { names: [...names, 'new'], set: 'text' })
  const { probabilities } = await tuner.predict(openHeads(tuner.tune(examples)), examples[0]!)
  expect(probabilities[0]).toBeGreaterThan(0.55)
})

test('fine-tuning without unanswerable examples preserves the probability of absent', async () => {
  const head = createRandomHead('fusion')
  const heads = openHeads(encodeHead(head))
  const examples = range(12).map(() => createExample())
  const tuner = await createFusionTuner(examples, { ...head, heads }, { names, set: 'text' })
  const { current, tuned } = mapValues({ current: heads, tuned: openHeads(tuner.tune(examples)) }, async (source) => {
    const predictions = await Promise.all(examples.map((example) => tuner.predict(source, example)))
    return range(4).map((index) => meanBy(predictions, ({ probabilities }) => probabilities[index]!))
  })
  expect((await tuned)[0]).toBeGreaterThan((await current)[0]! + 0.03)
  expect((await tuned)[2]).toBeCloseTo((await current)[2]!, 1)
})

describe('without fusion-sight.onnx', () => {
  test('the sight set uses fusion-text.onnx, and other missing heads are errors', async () => {
    expect((await resolveHead('fusion-sight.onnx', createHeadLoader({}))).file).toBe('fusion-text.onnx')
    const heads = openTextOnlyHeads(encodeHead(createRandomHead('fusion')))
    const input = { ...createExample(PAGE_VECTOR_WIDTH), names }
    expect(await heads.fuse({ ...input, set: 'sight' })).toEqual(await heads.fuse({ ...input, set: 'text' }))
    await expect(heads.rank({ set: 'sight', names, features: input.evidence })).rejects.toThrow('ranking-sight.onnx')
  })

  test("a text head with a trunk runs and is fine-tuned on SigLIP's vectors", async () => {
    const head = createRandomHead('fusion', TEXT_VECTOR_WIDTH)
    const heads = openTextOnlyHeads(encodeHead(head))
    const examples = [createExample(PAGE_VECTOR_WIDTH)]
    const tuner = await createFusionTuner(examples, { ...head, heads }, { names, set: 'sight' })
    const bytes = tuner.tune(examples)
    expect(decodeHead('fusion-sight.onnx', bytes).pageWidth).toBe(PAGE_VECTOR_WIDTH)
    const [current, tuned] = await Promise.all([heads, openHeads(bytes)].map((x) => tuner.predict(x, examples[0]!)))
    expect(tuned!.probabilities[0]).toBeGreaterThan(current!.probabilities[0]!)
  })
})

describe('compareHeads', () => {
  const predict = (probability: number) => [{ probabilities: [probability, 1 - probability], targets: [true, false] }]
  const repeat = (count: number, current: number, tuned: number) =>
    range(count).map(() => ({ current: predict(current), tuned: predict(tuned) }))

  test.each([
    ['a large gain on six questions', repeat(6, 0.3, 0.8), true],
    ['a small gain on six questions', repeat(6, 0.8, 0.9), false],
    ['the same gain on 100 questions', repeat(100, 0.8, 0.9), true],
    ['a large gain on one of six questions', [...repeat(5, 0.8, 0.8), ...repeat(1, 0.001, 0.9)], false],
    ['a lower loss with fewer correct', [...repeat(99, 0.6, 0.9), ...repeat(1, 0.6, 0.4)], false],
  ])('%s', (_, pairs, expected) => {
    expect(compareHeads(pairs).isImprovement).toBe(expected)
  })
})
