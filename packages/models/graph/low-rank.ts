import type { WeightFile, Weights } from './graph.ts'

/**
 * Adds `NAME.up` times `NAME.down` to each `NAME.weight` for which `adapter` has those factors.
 * The adapter's other tensors, such as task heads, are available under their own names.
 */
export function mergeAdapter(weights: WeightFile, adapter: WeightFile): WeightFile {
  const getWeight: Weights = (name) => {
    if (adapter.has(name)) return adapter(name)
    const weight = weights(name)
    const layer = name.replace(/\.weight$/, '')
    if (!adapter.has(`${layer}.up`)) return weight
    const [outputs, inputs] = weight.shape as [number, number]
    const read = (): Float32Array => {
      const [values, up, down] = [weight.read(), adapter(`${layer}.up`).read(), adapter(`${layer}.down`).read()]
      const rank = up.length / outputs
      for (let row = 0; row < outputs; row++) {
        for (let index = 0; index < rank; index++) {
          const [factor, to, from] = [up[row * rank + index]!, row * inputs, index * inputs]
          for (let column = 0; column < inputs; column++) values[to + column]! += factor * down[from + column]!
        }
      }
      return values
    }
    return { shape: weight.shape, read }
  }
  return Object.assign(getWeight, { has: (name: string) => adapter.has(name) || weights.has(name) })
}
