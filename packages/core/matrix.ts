/** A matrix in row-major order. */
export type Matrix = { values: Float32Array; width: number }

export function getRowCount({ values, width }: Matrix): number {
  return values.length / width
}

export function getRow({ values, width }: Matrix, row: number): Float32Array {
  return values.subarray(row * width, (row + 1) * width)
}

export function createMatrix(rows: readonly ArrayLike<number>[], width: number): Matrix {
  const values = new Float32Array(rows.length * width)
  for (const [index, row] of rows.entries()) values.set(row, index * width)
  return { values, width }
}

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0
  for (let index = 0; index < a.length; index++) sum += a[index]! * b[index]!
  return sum
}

export function cosine(a: ArrayLike<number>, b: ArrayLike<number>): number {
  return dot(a, b) / (Math.sqrt(dot(a, a) * dot(b, b)) || 1)
}

export function logSumExp(values: ArrayLike<number>): number {
  let [max, sum] = [-Infinity, 0]
  for (let index = 0; index < values.length; index++) max = Math.max(max, values[index]!)
  for (let index = 0; index < values.length; index++) sum += Math.exp(values[index]! - max)
  return max + Math.log(sum)
}

export function softmax(logits: Iterable<number>): number[] {
  const all = [...logits]
  const total = logSumExp(all)
  return all.map((logit) => Math.exp(logit - total))
}
