import type { Weights } from '../../models/graph/graph.ts'

export type Tensor = { values: Float32Array; shape: number[] }
export type Tensors = Record<string, Tensor>

export function createFilledTensor(shape: number[], value = 0): Tensor {
  return { values: new Float32Array(shape.reduce((product, dimension) => product * dimension, 1)).fill(value), shape }
}

/** One slot for each part, of the shape given. The remainder of each slot is filled with `padding`. */
export function stackTensors(parts: readonly ArrayLike<number>[], shape: number[], padding = 0): Tensor {
  const tensor = createFilledTensor([parts.length, ...shape], padding)
  for (const [index, part] of parts.entries()) tensor.values.set(part, (index * tensor.values.length) / parts.length)
  return tensor
}

export function toWeights(tensors: Tensors): Weights {
  return (name) => ({ shape: tensors[name]!.shape, read: () => tensors[name]!.values })
}
