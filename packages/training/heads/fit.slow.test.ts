import { meanBy, range } from 'es-toolkit'
import { beforeAll, describe, expect, test } from 'vitest'
import { createMatrix, getRow } from '../../core/matrix.ts'
import { createSeededRandom, type Random } from '../datasets/random.ts'
import { loadHeads } from '../testing/run-heads.ts'
import { type FittedFusion, fitFusion } from './fit-fusion.ts'
import { fitPublishedFusion } from './fit-published.ts'
import { fitRanking } from './fit-ranking.ts'

const names = ['signal', 'noise', 'constant']
const sampleNoise = (length: number, random: Random) => Float32Array.from({ length }, () => random.next() - 0.5)
const argmax = (values: ArrayLike<number>) => Array.from(values).indexOf(Math.max(...Array.from(values)))
/** The features' scales differ a thousandfold, as raw ones do. */
const createFeatureRows = (isCorrect: boolean[], random: Random) =>
  createMatrix(
    isCorrect.map((isPositive) => [0.001 * (random.next() + (isPositive ? 1.2 : 0)), 500 * random.next(), 7]),
    3,
  )

describe('the ranking head', () => {
  const random = createSeededRandom(1)
  const examples = range(120).map((index) => {
    const count = index % 10 === 0 ? 300 : random.integer(2, 30)
    const answer = random.integer(0, count - 1)
    const isCorrect = range(count).map((row) => row === answer)
    return { document: `d${index % 12}`, features: createFeatureRows(isCorrect, random), isCorrect }
  })
  let bytes: Uint8Array
  beforeAll(() => {
    bytes = fitRanking(examples.slice(20), { names }).bytes
  })

  test('puts the correct passage first in lists of any length', async () => {
    const heads = loadHeads(bytes)
    for (const { features, isCorrect } of examples.slice(0, 20)) {
      expect(argmax(await heads.rank({ set: 'text', features, names }))).toBe(isCorrect.indexOf(true))
    }
  })

  test('is the same for the same seed, and not for another', () => {
    expect(fitRanking(examples.slice(20), { names }).bytes).toEqual(bytes)
    expect(fitRanking(examples.slice(20), { names, seed: 1 }).bytes).not.toEqual(bytes)
  })

  test('finds its features by name, and names one that is missing', async () => {
    const heads = loadHeads(bytes)
    const logits = await heads.rank({ set: 'text', features: createMatrix([[0.002, 9, 7]], 3), names })
    const features = createMatrix([[7, 123, 9, 0.002]], 4)
    expect(await heads.rank({ set: 'text', features, names: ['constant', 'new', 'noise', 'signal'] })).toEqual(logits)
    await expect(heads.rank({ set: 'text', features, names: ['a', 'b', 'noise', 'constant'] })).rejects.toThrow(
      /ranking-text.onnx can't be used: it was fitted on the feature "signal"/,
    )
  })

  test('clamps a feature to the training range', async () => {
    const features = createMatrix(
      [
        [1, 1e4, 7],
        [1e9, 1e9, -5],
      ],
      3,
    )
    const [near, far] = await loadHeads(bytes).rank({ set: 'text', features, names })
    expect(far).toBe(near)
  })

  test('rejects a single document, and a feature that is not a number', () => {
    expect(() => fitRanking([examples[0]!], { names })).toThrow(/two documents or more/)
    const invalidExample = {
      document: 'x',
      features: createMatrix(
        [
          [1, Number.NaN, 1],
          [1, 1, 1],
        ],
        3,
      ),
      isCorrect: [true, false],
    }
    expect(() => fitRanking([...examples, invalidExample], { names })).toThrow('The feature "noise" is NaN.')
  })
})

describe('the fusion head', () => {
  const random = createSeededRandom(2)
  // Only the question's vector tells an absent answer from a missed one.
  const examples = range(900).map((index) => {
    const kind = (['found', 'absent', 'missed'] as const)[index % 3]!
    const isCorrect = random.shuffle(range(random.integer(1, 6)).map((row) => row === 0 && kind === 'found'))
    const question = sampleNoise(8, random).fill(kind === 'absent' ? 1 : -1, 0, 1)
    const [first, second] = [sampleNoise(12, random), sampleNoise(12, random)]
    const pages = createMatrix(
      isCorrect.map(() => random.pick([first, second])),
      12,
    )
    const evidence = createFeatureRows(isCorrect, random)
    return { kind, document: `d${index % 20}`, answerable: kind !== 'absent', isCorrect, evidence, question, pages }
  })
  const fuse = (bytes: Uint8Array, batchExamples: typeof examples) => {
    const heads = loadHeads(bytes)
    return Promise.all(
      batchExamples.map(async (example) => ({ ...example, ...(await heads.fuse({ ...example, set: 'text', names })) })),
    )
  }
  let fitted: FittedFusion
  beforeAll(() => {
    fitted = fitFusion(examples, { names, members: 1, hyperparameters: { epochs: 8 } })
  })

  test('picks the correct candidate, and distinguishes absent from missed by the vectors', async () => {
    const probabilities = (await fuse(fitted.bytes, examples.slice(0, 60))).map((example) =>
      example.kind === 'found' ? example.candidates[example.isCorrect.indexOf(true)]! : example[example.kind],
    )
    expect(meanBy(probabilities, (probability) => probability)).toBeGreaterThan(0.9)
  })

  test('returns from the exported graph the held-out outputs of padded training batches', async () => {
    const heldOut = examples.filter((_, index) => fitted.heldOut[index])
    expect(new Set(heldOut.map(({ document }) => document)).size).toBe(4)
    const expected = fitted.heldOut.filter((output) => output !== undefined)
    for (const [index, { candidates, absent, missed }] of (await fuse(fitted.bytes, heldOut)).entries()) {
      expect(candidates).toEqual(expected[index]!.candidates.map((probability) => expect.closeTo(probability, 4)))
      expect([absent, missed]).toEqual([
        expect.closeTo(expected[index]!.absent, 4),
        expect.closeTo(expected[index]!.missed, 4),
      ])
    }
  })

  test('without vectors, divides the probability by weight when the features are uninformative', async () => {
    const unlabelled = examples.map((example, index) =>
      index % 9 === 0 ? { ...example, isCorrect: undefined } : example,
    )
    const weighted = unlabelled.map((example) => ({ ...example, weight: example.kind === 'absent' ? 3 : 1 }))
    const { bytes } = fitFusion(weighted, { names, vectors: false, members: 2, hyperparameters: { epochs: 6 } })
    const outputs = await fuse(bytes, examples.filter(({ kind }) => kind !== 'found').slice(0, 60))
    expect(meanBy(outputs, ({ absent }) => absent)).toBeCloseTo(0.75, 0.7)
  })

  test('rejects vectors of another width, and a file of another kind', async () => {
    const narrow = { ...examples[0]!, set: 'text' as const, names, question: new Float32Array(3) }
    await expect(loadHeads(fitted.bytes).fuse(narrow)).rejects.toThrow(/fusion-text.onnx can't be used/)
    const vectors = { question: examples[0]!.question, page: getRow(examples[0]!.pages, 0) }
    await expect(loadHeads(fitted.bytes).unanswerable(vectors)).rejects.toThrow(/another kind of head/)
    await expect(loadHeads(Uint8Array.of(1, 2, 3)).unanswerable(vectors)).rejects.toThrow(
      /published.onnx can't be used/,
    )
  })
})

test('the published fusion head learns whether a question and a page agree', async () => {
  const random = createSeededRandom(3)
  const examples = range(200).map((index) => {
    const [asked, shown] = [random.pick([-2, 2]), random.pick([-2, 2])]
    const [question, page] = [sampleNoise(4, random).fill(asked, 0, 1), sampleNoise(6, random).fill(shown, 0, 1)]
    return { document: `d${index % 10}`, question, page, answerable: asked === shown }
  })
  const heads = loadHeads(fitPublishedFusion(examples.slice(40)).bytes)
  for (const example of examples.slice(0, 40))
    expect((await heads.unanswerable(example)) < 0.5).toBe(example.answerable)
})
