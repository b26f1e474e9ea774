import { LRUCache } from 'lru-cache'
import { getBucketTimes, type RateLimiter } from '../service/rate-limiter.ts'
import { RetryAfterError } from './errors.ts'

/** Counts a tenant's request. Throws `rate_limited` when its bucket, with a capacity of `perMinute`, is empty. */
export function createRateLimit(
  perMinute: number,
  takeToken = createMemoryRateLimiter(perMinute),
): (tenant: string) => Promise<void> {
  return async (tenant) => {
    const waitMs = await takeToken(tenant)
    if (waitMs === 0) return
    throw new RetryAfterError('rate_limited', `The limit is ${perMinute} requests a minute.`, Math.ceil(waitMs / 1000))
  }
}

/** Counts the requests of this process only. */
export function createMemoryRateLimiter(perMinute: number): RateLimiter {
  const { intervalMs, burstMs } = getBucketTimes(perMinute)
  const fullAtByTenant = new LRUCache<string, number>({ max: 10_000 })
  return (tenant) => {
    const now = Date.now()
    const fullAt = Math.max(fullAtByTenant.get(tenant) ?? now, now)
    const waitMs = Math.max(fullAt - now - burstMs, 0)
    if (waitMs === 0) fullAtByTenant.set(tenant, fullAt + intervalMs)
    return waitMs
  }
}
