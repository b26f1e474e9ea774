import { clamp } from 'es-toolkit'
import { PinpageError } from '../../core/errors.ts'
import type { Matrix } from '../../core/matrix.ts'

/** For each feature: the training range, to which it is clamped, then its mean and the factor that standardises it. */
export type Scaling = Record<'min' | 'max' | 'mean' | 'factor', Float32Array>

/** In standard deviations. It caps the scale of a sparse feature, which would otherwise dominate. */
const MAX_RANGE_DEVIATIONS = 8

export function computeScaling(matrices: readonly Matrix[], names: readonly string[]): Scaling {
  const { length } = names
  const [min, max] = [new Float32Array(length).fill(Infinity), new Float32Array(length).fill(-Infinity)]
  const [sums, squares] = [new Float64Array(length), new Float64Array(length)]
  let rowCount = 0
  for (const { values, width } of matrices) {
    if (width !== length) throw new PinpageError('internal', `A row has ${width} features, for ${length} names.`)
    rowCount += values.length / width
    for (let index = 0; index < values.length; index++) {
      const [value, column] = [values[index]!, index % length]
      if (!Number.isFinite(value)) throw new PinpageError('internal', `The feature "${names[column]}" is ${value}.`)
      min[column] = Math.min(min[column]!, value)
      max[column] = Math.max(max[column]!, value)
      sums[column]! += value
      squares[column]! += value * value
    }
  }
  const mean = Float32Array.from(sums, (sum) => sum / rowCount)
  const factor = mean.map((_, column) => {
    const deviation = Math.sqrt(Math.max(0, squares[column]! / rowCount - (sums[column]! / rowCount) ** 2))
    const range = max[column]! - min[column]!
    return range === 0 ? 0 : 1 / Math.max(deviation, range / MAX_RANGE_DEVIATIONS)
  })
  return { min, max, mean, factor }
}

export function standardiseFeatures({ values, width }: Matrix, { min, max, mean, factor }: Scaling): Matrix {
  const standardise = (value: number, column: number): number =>
    (clamp(value, min[column]!, max[column]!) - mean[column]!) * factor[column]!
  return { width, values: values.map((value, index) => standardise(value, index % width)) }
}
