import pLimit, { type LimitFunction } from 'p-limit'

export type FairLimiter = (tenant: string, task: () => Promise<void>) => Promise<void>

/** Runs `concurrency` tasks at once. A task waits behind at most `concurrency` tasks of each other tenant. */
export function createFairLimiter(concurrency: number): FairLimiter {
  const sharedLimit = pLimit(concurrency)
  const tenants = new Map<string, { limit: LimitFunction; taskCount: number }>()
  return async (tenant, task) => {
    const state = tenants.getOrInsertComputed(tenant, () => ({ limit: pLimit(concurrency), taskCount: 0 }))
    state.taskCount += 1
    try {
      await state.limit(() => sharedLimit(task))
    } finally {
      if (--state.taskCount === 0) tenants.delete(tenant)
    }
  }
}
