import { range } from 'es-toolkit'

const BUCKET_COUNT = 32
const MAX_DISTANCE = 128

/** The relative-position bucket of each key for the last of `tokenCount` decoder tokens. */
export function computeDecoderBuckets(tokenCount: number): number[] {
  return range(tokenCount - 1, -1, -1).map((distance) => computeBucket(distance, BUCKET_COUNT))
}

/** The bucket of each query and key, row by row. Keys after the query take the upper half of the buckets. */
export function computeEncoderBuckets(tokenCount: number): Int32Array {
  const half = BUCKET_COUNT / 2
  const byOffset = Int32Array.from(range(1 - tokenCount, tokenCount), (offset) =>
    offset > 0 ? half + computeBucket(offset, half) : computeBucket(-offset, half),
  )
  const buckets = new Int32Array(tokenCount * tokenCount)
  for (let query = 0; query < tokenCount; query++) {
    const start = tokenCount - 1 - query
    buckets.set(byOffset.subarray(start, start + tokenCount), query * tokenCount)
  }
  return buckets
}

/** Half of the buckets hold one distance each, and the others widen logarithmically up to `MAX_DISTANCE`. */
function computeBucket(distance: number, bucketCount: number): number {
  const exactCount = bucketCount / 2
  if (distance < exactCount) return distance
  // `log2` is exact at the powers of two, where a bucket boundary may lie.
  const logIndex = Math.floor((exactCount * Math.log2(distance / exactCount)) / Math.log2(MAX_DISTANCE / exactCount))
  return Math.min(exactCount + logIndex, bucketCount - 1)
}
