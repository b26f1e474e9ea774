import { expect, test } from 'vitest'
import { mergeAdapter } from './low-rank.ts'
import { createWeight } from './weights.ts'

const createWeights = (tensors: Record<string, ReturnType<typeof createWeight>>) =>
  Object.assign((name: string) => tensors[name]!, { has: (name: string) => name in tensors })

test("adds the product of an adapter's factors to its layers' weights, and to nothing else", () => {
  const weight = createWeight([1, 0, 0, 0, 1, 0], [2, 3])
  const adapted = mergeAdapter(
    createWeights({ 'a.weight': weight, 'a.bias': createWeight([5, 6]), 'b.weight': weight }),
    createWeights({
      'head.weight': weight,
      'a.up': createWeight([1, 2, 0, -1], [2, 2]),
      'a.down': createWeight([1, 2, 3, 10, 20, 30], [2, 3]),
    }),
  )
  expect([...adapted('a.weight').read()]).toEqual([22, 42, 63, -10, -19, -30])
  expect([...adapted('a.bias').read()]).toEqual([5, 6])
  expect(adapted('b.weight')).toBe(weight)
  expect(adapted('head.weight')).toBe(weight)
  expect(['b.weight', 'head.weight', 'c.weight'].map(adapted.has)).toEqual([true, true, false])
})
