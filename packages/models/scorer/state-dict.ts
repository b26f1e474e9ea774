import { PinpageError } from '../../core/errors.ts'
import type { Weights } from '../graph/graph.ts'
import type { Checkpoint } from './checkpoint.ts'

/** The shape of each of a network's tensors, by name. */
export type Shapes = Record<string, number[]>

const PROJECTIONS = ['q_proj', 'k_proj', 'v_proj']

/** Returns a checkpoint's weights, after checking that every tensor in `shapes` exists with that shape. */
export function validateWeights(shapes: Shapes, checkpoint: Checkpoint, label: string): Weights {
  const tensors = new Map([...checkpoint, ...splitProjections(checkpoint)])
  for (const [name, shape] of Object.entries(shapes)) {
    const actualShape = tensors.get(name)?.shape
    if (actualShape?.join() === shape.join()) continue
    const mismatch = actualShape
      ? `${name} is ${actualShape.join(' x ')}, not ${shape.join(' x ')}`
      : `it has no ${name}`
    throw new PinpageError('unsupported_file', `${label} is not laid out as the published checkpoint is: ${mismatch}.`)
  }
  return (name) => tensors.get(name)!
}

/** PyTorch's attention keeps its query, key and value projections as one tensor. */
function* splitProjections(checkpoint: Checkpoint): Generator<[string, ReturnType<Weights>]> {
  for (const [name, { shape, read }] of checkpoint) {
    if (!/\.in_proj_(weight|bias)$/.test(name)) continue
    for (const [index, projection] of PROJECTIONS.entries()) {
      const sliceProjection = (values: Float32Array): Float32Array =>
        values.slice((index * values.length) / 3, ((index + 1) * values.length) / 3)
      yield [
        name.replace('in_proj_', `${projection}.`),
        { shape: [shape[0]! / 3, ...shape.slice(1)], read: () => sliceProjection(read()) },
      ]
    }
  }
}
