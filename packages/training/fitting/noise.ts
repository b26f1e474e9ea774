import type { Random } from '../datasets/random.ts'
import { createFilledTensor, type Tensor } from './tensors.ts'

export function sampleUniform(shape: number[], bound: number, random: Random): Tensor {
  const { values } = createFilledTensor(shape)
  for (let index = 0; index < values.length; index++) values[index] = (2 * random.next() - 1) * bound
  return { values, shape }
}

/** An inverted dropout mask. Without `random`, as in evaluation, it is all ones. */
export function sampleDropoutMask(shape: number[], rate: number, random?: Random): Tensor {
  const mask = createFilledTensor(shape, random ? 1 / (1 - rate) : 1)
  if (!random || rate === 0) return mask
  // The gaps between drops are geometric, so one draw serves each drop.
  const logKeepProbability = Math.log(1 - rate)
  const sampleGap = (): number => Math.floor(Math.log(1 - random.next()) / logKeepProbability)
  for (let index = sampleGap(); index < mask.values.length; index += 1 + sampleGap()) mask.values[index] = 0
  return mask
}
