import { concatBytes } from '../../core/bytes.ts'
import type { Weight, Weights } from './graph.ts'

/** A layer's weight and bias. A linear layer's weight has a row for each output, as in PyTorch. */
export type Layer = { weight: Weight; bias?: Weight }

export function createWeight(values: ArrayLike<number>, shape: number[] = [values.length]): Weight {
  return { shape, read: () => Float32Array.from(values) }
}

export function getLayer(weights: Weights, name: string): Required<Layer> {
  return { weight: weights(`${name}.weight`), bias: weights(`${name}.bias`) }
}

export function getUnbiasedLayer(weights: Weights, name: string): Layer {
  return { weight: weights(`${name}.weight`) }
}

export function scopeWeights(weights: Weights, prefix: string): Weights {
  return (name) => weights(`${prefix}.${name}`)
}

/** Concatenates weights along their first axis. */
export function stackWeights(weights: Weight[]): Weight {
  const shape = [weights.reduce((rows, weight) => rows + weight.shape[0]!, 0), ...weights[0]!.shape.slice(1)]
  return { shape, read: () => concatFloats(weights.map((weight) => weight.read())) }
}

export function concatFloats(parts: readonly Float32Array[]): Float32Array {
  return new Float32Array(
    concatBytes(parts.map((part) => new Uint8Array(part.buffer, part.byteOffset, part.byteLength))).buffer,
  )
}

export function transposeMatrix<Values extends Float32Array | Int8Array>(values: Values, rows: number): Values {
  const columns = values.length / rows
  const transposed = values.slice() as Values
  // Blocks of 16 rows keep the source and the destination in the CPU cache.
  for (let band = 0; band < rows; band += 16) {
    const end = Math.min(band + 16, rows)
    for (let column = 0; column < columns; column++) {
      for (let row = band; row < end; row++) transposed[column * rows + row] = values[row * columns + column]!
    }
  }
  return transposed
}

/** Splits a weight into `count` equal parts along its first axis. */
export function splitWeight({ shape, read }: Weight, count: number): Weight[] {
  const partShape = [shape[0]! / count, ...shape.slice(1)]
  const size = partShape.reduce((product, dimension) => product * dimension)
  return Array.from({ length: count }, (_, index) => ({
    shape: partShape,
    read: () => read().slice(index * size, (index + 1) * size),
  }))
}
