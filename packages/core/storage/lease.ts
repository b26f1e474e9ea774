import { attempt } from 'es-toolkit'
import { z } from 'zod'
import { decodeJson, encodeJson } from '../bytes.ts'
import { PinpageError } from '../errors.ts'
import type { Store } from '../ports/store.ts'

const leaseSchema = z.object({ expires: z.number(), done: z.boolean().optional() })

export type LeaseOptions = {
  /** How long the lease stays valid after its holder stops renewing it, as when the holder is killed. */
  leaseMs?: number
}

/**
 * Runs `task` unless it has already completed under `key`, and returns whether it ran.
 * Throws the retryable `busy` while another worker holds the lease. An error in `task` releases the lease.
 */
export async function runOnce(
  store: Store,
  key: string,
  task: () => Promise<void>,
  { leaseMs = 30_000 }: LeaseOptions = {},
): Promise<boolean> {
  const stored = await store.get(key)
  // A corrupt lease is treated as expired; otherwise it would block the task forever.
  const [, lease] = attempt(() => stored && leaseSchema.parse(decodeJson(stored.bytes)))
  if (lease?.done) return false

  // `holder` makes each worker's bytes unique, and therefore its versions.
  const holder = crypto.randomUUID()
  const writeLease = (expires: number, version?: string): Promise<string | undefined> =>
    store.put(key, encodeJson({ holder, expires }), version ? { ifVersion: version } : { ifAbsent: true })
  const acquiredVersion =
    lease && lease.expires > Date.now() ? undefined : await writeLease(Date.now() + leaseMs, stored?.version)
  if (!acquiredVersion) throw new PinpageError('busy', 'Another worker holds the lease.')

  let version = Promise.resolve(acquiredVersion)
  const extendLease = (ms: number): void => {
    // If a renewal fails the lease expires, and at worst the task runs twice.
    version = version.then(async (last) => (await writeLease(Date.now() + ms, last).catch(() => undefined)) ?? last)
  }
  const renewal = setInterval(extendLease, leaseMs / 3, leaseMs)
  try {
    await task()
  } catch (error) {
    extendLease(-leaseMs)
    throw error
  } finally {
    clearInterval(renewal)
    await version
  }
  // The condition avoids recreating a lease that was deleted with its prefix.
  const last = await store.get(key)
  if (last) await store.put(key, encodeJson({ holder, expires: 0, done: true }), { ifVersion: last.version })
  return true
}
