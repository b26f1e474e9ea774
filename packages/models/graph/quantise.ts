/** Without VNNI, x86 adds two products in 16 bits, and 2 x 255 x 64 is the maximum that can't overflow. */
export const MAX_LEVEL = 64

/** Quantises `values` as `scales.length` rows, and writes each row's scale to `scales`. */
export function quantiseRows(values: Float32Array, scales: Float32Array): Int8Array {
  const width = values.length / scales.length
  const levels = new Int8Array(values.length)
  for (let row = 0; row < scales.length; row++) {
    const [from, to] = [row * width, (row + 1) * width]
    let maxMagnitude = 1e-20
    for (let index = from; index < to; index++) maxMagnitude = Math.max(maxMagnitude, Math.abs(values[index]!))
    scales[row] = maxMagnitude / MAX_LEVEL
    const factor = MAX_LEVEL / maxMagnitude
    for (let index = from; index < to; index++) levels[index] = Math.floor(values[index]! * factor + 0.5)
  }
  return levels
}

/** Larger blocks cost more at run time, and gain little. */
export const ROTATION_SIZES = [32, 16, 8, 4, 2, 1]
/** Without mixed signs, a block's mean would accumulate in its first value and create a new outlier. */
const SIGNS = 0x9e37_79b9

/** Flips signs in each block of `size` values, then applies the Walsh-Hadamard transform. Preserves dot products. */
export function rotateBlocks(source: Float32Array, size: number): Float32Array {
  const factors = Float32Array.from({ length: size }, (_, index) => ((SIGNS >>> index) & 1 ? -1 : 1) / Math.sqrt(size))
  const values = new Float32Array(source.length)
  for (let from = 0; from < values.length; from += size) {
    for (let index = 0; index < size; index++) values[from + index] = source[from + index]! * factors[index]!
    for (let stride = 1; stride < size; stride *= 2) {
      for (let pair = 0; pair < size / 2; pair++) {
        const index = from + pair + (pair & -stride)
        const a = values[index]!
        const b = values[index + stride]!
        values[index] = a + b
        values[index + stride] = a - b
      }
    }
  }
  return values
}

/** Multiplying a block by this matrix is equivalent to `rotateBlocks`. */
export function createRotationMatrix(size: number): Float32Array {
  const identity = Float32Array.from({ length: size * size }, (_, index) => (index % (size + 1) === 0 ? 1 : 0))
  return rotateBlocks(identity, size)
}
