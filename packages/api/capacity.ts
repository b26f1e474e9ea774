import { LIMITS } from '../core/limits.ts'

type Usage = { calls: number; bytes: number }

/** Reserves one call and `bytes` of memory for `tenant`. Returns the release function, or undefined at capacity. */
export type ReserveCapacity = (tenant: string, bytes: number) => (() => void) | undefined

// A body is copied two or three times on its way to the store.
const SHARED_BODY_BYTES = 256_000_000
/** The fraction of the shared calls that a tenant may have even when others use them all. */
const GUARANTEED_FRACTION = 1 / 8

/**
 * Tenants share `sharedCalls` and `SHARED_BODY_BYTES`. When those are in use, each tenant still has a few calls and
 * one large body, up to hard limits on the total. So one tenant can use an idle server but can't exclude another.
 */
export function createCapacity(sharedCalls: number): ReserveCapacity {
  const guaranteedCalls = Math.ceil(sharedCalls * GUARANTEED_FRACTION)
  const total: Usage = { calls: 0, bytes: 0 }
  const usageByTenant = new Map<string, Usage>()
  return (tenant, bytes) => {
    const usage = usageByTenant.get(tenant) ?? { calls: 0, bytes: 0 }
    const maxCalls = usage.calls < guaranteedCalls ? 2 * sharedCalls : sharedCalls
    const maxBytes = usage.bytes === 0 ? SHARED_BODY_BYTES + LIMITS.fileBytes : SHARED_BODY_BYTES
    if (total.calls >= maxCalls || (bytes > 0 && total.bytes > 0 && total.bytes + bytes > maxBytes)) return undefined

    function addUsage(sign: 1 | -1): void {
      for (const counters of [total, usage]) {
        counters.calls += sign
        counters.bytes += sign * bytes
      }
      if (usage.calls > 0) usageByTenant.set(tenant, usage)
      else usageByTenant.delete(tenant)
    }
    addUsage(1)
    return () => addUsage(-1)
  }
}
