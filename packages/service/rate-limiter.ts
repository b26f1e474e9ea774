/** Takes a token from `tenant`'s bucket and returns 0, or returns the milliseconds until the bucket has one. */
export type RateLimiter = (tenant: string) => number | Promise<number>

/**
 * A token bucket is stored as one timestamp, `fullAt`, at which it will be full again. A request moves `fullAt` forward
 * by `intervalMs`, and is allowed if `fullAt` was at most `burstMs` in the future.
 */
export function getBucketTimes(perMinute: number): { intervalMs: number; burstMs: number } {
  // A multiple of 1/1024 is added to a timestamp without rounding error.
  const intervalMs = Math.ceil((60_000 / perMinute) * 1024) / 1024
  return { intervalMs, burstMs: (Math.max(perMinute, 1) - 1) * intervalMs }
}
