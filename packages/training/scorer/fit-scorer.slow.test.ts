import { range } from 'es-toolkit'
import { expect, test } from 'vitest'
import { createSeededRandom } from '../datasets/random.ts'
import { fitScorer } from './fit-scorer.ts'

test.each(['first', 'mean', 'cls'] as const)(
  'with %s pooling, learns to detect a marker in any token but the first',
  (pooling) => {
    const random = createSeededRandom(pooling)
    const width = 64
    const page = (marked: boolean) => {
      const tokens = random.integer(3, 5)
      const values = Float32Array.from({ length: tokens * width }, () => random.next() - 0.5)
      const from = random.integer(1, tokens - 1) * width
      values.fill(marked ? 1 : -1, from, from + width / 2)
      return () => ({ values, width })
    }
    const examples = range(400).map((index) => ({
      document: `d${index % 10}`,
      positive: page(true),
      negatives: [page(false), page(false)],
    }))
    expect(
      fitScorer(examples, { design: { layers: 1, heads: 2, pooling }, hyperparameters: { epochs: 5 } }).heldOutAccuracy,
    ).toBeGreaterThan(0.85)
  },
)
