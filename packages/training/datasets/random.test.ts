import { range } from 'es-toolkit'
import { expect, it } from 'vitest'
import { createSeededRandom } from './random.ts'

const drawSequence = (...seeds) => range(5).map(createSeededRandom(...seeds).next)

it('gives one stream for the same seeds, and another for others', () => {
  expect(drawSequence(1, 23)).toEqual(drawSequence(1, 23))
  expect(drawSequence(1, 23)).not.toEqual(drawSequence(12, 3))
})

it('draws every integer of a range about equally often', () => {
  const random = createSeededRandom(1)
  const counts = { 3: 0, 4: 0, 5: 0 }
  for (const _ of range(3000)) counts[random.integer(3, 5)]++
  for (const count of Object.values(counts)) expect(Math.abs(count - 1000)).toBeLessThan(100)
})

it('samples without repeats', () => {
  const sample = createSeededRandom(1).sample(range(10), 20)
  expect(sample).not.toEqual(range(10))
  expect(sample.toSorted()).toEqual(range(10))
})
