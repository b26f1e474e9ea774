// Transformers' outputs, as scripts/reference writes them, and error metrics against them.

import { readFileSync } from 'node:fs'

export type Sample = { length: number; stride: number; values: number[] }

export function readFixture(name: string): Buffer {
  return readFileSync(new URL(`../fixtures/${name}`, import.meta.url))
}

export function readReference(name: string) {
  return JSON.parse(readFixture(`${name}.json`).toString())
}

export function takeSample(values: ArrayLike<number>, { length, stride, values: expected }: Sample): number[] {
  if (values.length !== length) throw new Error(`There are ${values.length} values, and Transformers has ${length}.`)
  return expected.map((_, index) => values[index * stride]!)
}

/** Returns the L2 norm of the difference, divided by the L2 norm of the reference. */
export function computeRelativeError(values: ArrayLike<number>, sample: Sample): number {
  const differences = takeSample(values, sample).map((value, index) => value - sample.values[index]!)
  return Math.hypot(...differences) / Math.hypot(...sample.values)
}

export function computeMaxDifference(values: ArrayLike<number>, expected: ArrayLike<number>): number {
  if (values.length !== expected.length) return Infinity
  return Array.from(values).reduce((max, value, index) => Math.max(max, Math.abs(value - expected[index]!)), 0)
}
