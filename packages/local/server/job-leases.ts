import { z } from 'zod'
import { encodeJson } from '../../core/bytes.ts'
import type { Store, StoreEntry } from '../../core/ports/store.ts'
import { listEntries, readJson } from '../../service/objects.ts'
import { PREFIXES } from '../../service/prefixes.ts'

export const JOB_LEASE_MS = 15_000

const LEASES_PREFIX = `${PREFIXES.queue}leases/`
const leaseSchema = z.object({ expires: z.number(), jobKeys: z.array(z.string()) })

/** Reserves `jobKeys` for this server for `JOB_LEASE_MS`. An empty list deletes the lease. */
export type WriteJobLease = (jobKeys: string[]) => Promise<void>

/** One object lists all the jobs of a server, so a renewal is one write however long the queue is. */
export function createJobLeaseWriter(store: Store): WriteJobLease {
  const key = `${LEASES_PREFIX}${crypto.randomUUID()}`
  let isStored = false
  return async (jobKeys) => {
    if (jobKeys.length > 0) {
      isStored = true
      await store.put(key, encodeJson({ expires: Date.now() + JOB_LEASE_MS, jobKeys }))
    } else if (isStored) {
      await store.delete(key)
      isStored = false
    }
  }
}

/** The stored jobs that no unexpired lease lists. Expired leases are deleted. */
export async function listUnleasedJobs(store: Store): Promise<StoreEntry[]> {
  const entries = await listEntries(store, PREFIXES.queue)
  const leasedKeys = new Set<string>()
  for (const { key } of entries.filter(({ key }) => key.startsWith(LEASES_PREFIX))) {
    const { value: lease } = await readJson(store, key, leaseSchema)
    if (lease && lease.expires > Date.now()) for (const jobKey of lease.jobKeys) leasedKeys.add(jobKey)
    else await store.delete(key)
  }
  return entries.filter(({ key }) => !key.startsWith(LEASES_PREFIX) && !leasedKeys.has(key))
}
