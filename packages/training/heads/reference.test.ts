import { jit, numpy as np } from '@jax-js/jax'
import { mapValues } from 'es-toolkit'
import { describe, expect, test } from 'vitest'
import { getRow } from '../../core/matrix.ts'
import { createFloatTensor, getFloats, openSession } from '../../models/graph/session.ts'
import { readCheckpoint } from '../../models/scorer/checkpoint.ts'
import { getScorerShapes, PUBLISHED_DESIGN, type ScorerDesign } from '../../models/scorer/design.ts'
import { encodeScorer } from '../../models/scorer/graph.ts'
import { validateWeights } from '../../models/scorer/state-dict.ts'
import { createSeededRandom } from '../datasets/random.ts'
import { type Arrays, createLearner } from '../fitting/learner.ts'
import { stackTensors } from '../fitting/tensors.ts'
import { convertCheckpoint } from '../import/convert.ts'
import { applyScorer, createScorerBatch } from '../scorer/network.ts'
import { createWaveMatrix, getTorchOutputs, readCheckpointBytes } from '../testing/checkpoints.ts'
import { loadHeads } from '../testing/run-heads.ts'
import { exportHead } from './export.ts'
import { applyFusionHead, applyNarrowTrunk, applyRankingHead } from './networks.ts'

const [question, pages, evidence] = [
  createWaveMatrix(1, 384, 0.3).values,
  createWaveMatrix(3, 1152, 0.7),
  createWaveMatrix(3, 5, 1.1, 10),
]
const names = ['a', 'b', 'c', 'd', 'e']
const fillVector = (value: number) => new Float32Array(5).fill(value)
const features = {
  names,
  scaling: { min: fillVector(-10), max: fillVector(10), mean: fillVector(0), factor: fillVector(1) },
}
const closeToTorch = (name: string, digits = 5) => getTorchOutputs(name).map((value) => expect.closeTo(value, digits))
const readWeights = (name: string) => validateWeights({}, readCheckpoint(readCheckpointBytes(name), name), name)

test.each(['cross-attention', 'concatenation'])('the imported %s head matches PyTorch', async (name) => {
  const { bytes } = convertCheckpoint(readCheckpointBytes(name), name, { ...PUBLISHED_DESIGN, encoder: 'reader' })
  expect([await loadHeads(bytes).unanswerable({ question, page: getRow(pages, 0) })]).toEqual(closeToTorch(name))
})

test('the ranking head matches PyTorch', async () => {
  const bytes = exportHead({
    members: [readWeights('ranking')],
    features,
    network: (ops, inputs) => applyRankingHead(ops, inputs.features),
  })
  expect([...(await loadHeads(bytes).rank({ set: 'text', features: evidence, names }))]).toEqual(
    closeToTorch('ranking'),
  )
})

test('the fusion head matches PyTorch, as the mean of two identical members', async () => {
  const bytes = exportHead({
    members: [readWeights('widened'), readWeights('widened')],
    features,
    widths: { question: 384, pages: 1152 },
    network: (ops, inputs) =>
      applyFusionHead(ops, inputs.features, applyNarrowTrunk(ops, inputs.question, inputs.pages)),
  })
  const { candidates, absent, missed } = await loadHeads(bytes).fuse({ set: 'sight', question, pages, evidence, names })
  expect([...candidates, absent, missed]).toEqual(closeToTorch('widened'))
})

describe.each<[number, ScorerDesign]>([
  [768, PUBLISHED_DESIGN],
  [32, { layers: 2, heads: 4, pooling: 'first' }],
  [32, { layers: 1, heads: 2, pooling: 'mean' }],
  [32, { layers: 2, heads: 2, pooling: 'cls' }],
])('the scorer of width %i and %o', (width, design) => {
  const name = `scorer-${width}-${design.layers}-${design.heads}-${design.pooling}`
  const states = [7, 4].map((tokens) => createWaveMatrix(tokens, width, 0.9, 3))
  const run = async (bytes: Uint8Array) => {
    const session = await openSession(bytes, { device: 'cpu', threads: 1 })
    const runs = states.map(({ values }) =>
      session.run({ states: createFloatTensor(values, [1, values.length / width, width]) }),
    )
    return (await Promise.all(runs)).map(({ score }) => getFloats(score)[0])
  }

  test('matches PyTorch when imported, and nearly when stored in 8 bits', async () => {
    expect(
      await run(convertCheckpoint(readCheckpointBytes(name), name, { ...design, encoder: 'reader' }).bytes),
    ).toEqual(closeToTorch(name))
    expect(await run(encodeScorer(readWeights(name), design, 8))).toEqual(closeToTorch(name, 2))
  })

  test('matches PyTorch as it is fitted, on a padded batch', () => {
    const weights = readWeights(name)
    const parameters = mapValues(getScorerShapes(design, width), (shape, key) =>
      np.array(weights(key).read(), { shape }),
    )
    const batch = mapValues(createScorerBatch(states, 9, design), ({ values, shape }) => np.array(values, { shape }))
    expect(jit((a: Arrays, b: Arrays) => applyScorer(a, b, design))(parameters, batch).js()).toEqual(closeToTorch(name))
  })
})

test.each([4, 2])("five steps in slices of %i match PyTorch's AdamW", (sliceSize) => {
  const rows = [0, 1, 2, 3].map((row) => getRow(createWaveMatrix(4, 3, 1), row))
  const learner = createLearner<Float32Array>(
    {
      initialiseParameters: () => ({ weight: stackTensors([[0.5], [-1], [2]], []) }),
      createBatch: (batchExamples) => ({ rows: stackTensors(batchExamples, [3]) }),
      forward(parameters, batch) {
        const outputs = np.matmul(batch.rows!.ref, parameters.weight!.ref)
        return { outputs, losses: np.square(outputs.ref) }
      },
    },
    {
      batchSize: 4,
      sliceSize,
      getLearningRate: () => 0.1,
      betas: [0.9, 0.98],
      weightDecay: 0.1,
      epochs: 5,
      earlyStoppingEpochs: 5,
    },
    rows.length,
  )
  const { parameters } = learner.fit({ training: rows, heldOut: rows }, createSeededRandom(0))
  expect([...parameters.weight!.values]).toEqual(closeToTorch('adam'))
})
