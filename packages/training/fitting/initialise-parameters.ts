import type { Random } from '../datasets/random.ts'
import type { Ops } from '../heads/networks.ts'
import { sampleUniform } from './noise.ts'
import { createFilledTensor, type Tensors } from './tensors.ts'

/** PyTorch's default initialisation for a network's layers. In these ops a value is its width. */
export function initialiseParameters(network: (ops: Ops<number>) => unknown, random: Random): Tensors {
  const tensors: Tensors = {}
  const identity = (width: number): number => width
  network({
    linear(inputs, name, outputs) {
      tensors[`${name}.weight`] = sampleUniform([outputs, inputs], inputs ** -0.5, random)
      tensors[`${name}.bias`] = sampleUniform([outputs], inputs ** -0.5, random)
      return outputs
    },
    norm(width, name) {
      tensors[`${name}.weight`] = createFilledTensor([width], 1)
      tensors[`${name}.bias`] = createFilledTensor([width])
      return width
    },
    concat: (a, b) => a + b,
    relu: identity,
    add: identity,
    transpose: identity,
    pool: identity,
    dropout: identity,
  })
  return tensors
}
