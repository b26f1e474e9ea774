import type { Features } from '../ask/features.ts'
import { dot, softmax } from '../matrix.ts'

/** A linear model plus one layer of ReLU units, which may be empty. It selects its inputs by name. */
export type Head = {
  featureNames: string[]
  linear: number[]
  units: { weights: number[]; bias: number; output: number }[]
}

/** A probability for each of `rows`. They sum to 1. */
export function applyHead({ featureNames, linear, units }: Head, rows: readonly Features[]): number[] {
  const logits = rows.map((features) => {
    const inputs = featureNames.map((name) => features[name] ?? 0)
    return units.reduce(
      (sum, { weights, bias, output }) => sum + output * Math.max(0, dot(weights, inputs) + bias),
      dot(linear, inputs),
    )
  })
  return softmax(logits)
}
