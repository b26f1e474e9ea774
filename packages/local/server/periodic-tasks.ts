import { setTimeout as sleep } from 'node:timers/promises'
import { getErrorLogFields } from '../../service/log.ts'
import type { Service } from '../../service/service.ts'
import { createInboxScanner } from './inbox-scanner.ts'
import { JOB_LEASE_MS } from './job-leases.ts'
import type { LocalQueue } from './queue.ts'

const SWEEP_INTERVAL_MS = 3_600_000
const SCAN_INTERVAL_MS = 1000
// A large inbox is scanned less often, so that scanning takes at most 5% of the time.
const IDLE_TO_BUSY_RATIO = 20

export function scheduleSweeps(service: Service, signal: AbortSignal): Promise<void> {
  const intervalMs = Math.min(SWEEP_INTERVAL_MS, ((service.settings.retentionDays ?? 1) * 86_400_000) / 4)
  return runPeriodically('sweep', intervalMs, service, signal, () => service.queue.send([{ kind: 'sweep' }]))
}

export function watchInbox(service: Service, signal: AbortSignal): Promise<void> {
  return runPeriodically('inbox scan', SCAN_INTERVAL_MS, service, signal, createInboxScanner(service))
}

/** Renews this server's lease on its jobs, and takes over the jobs whose lease has expired. */
export async function maintainQueue(queue: LocalQueue, service: Service, signal: AbortSignal): Promise<void> {
  await Promise.all([
    runPeriodically('queue lease', JOB_LEASE_MS / 3, service, signal, queue.renewLease, JOB_LEASE_MS / 3),
    runPeriodically('queue scan', JOB_LEASE_MS / 3, service, signal, queue.claimAbandonedJobs),
  ])
}

async function runPeriodically(
  event: string,
  intervalMs: number,
  { log }: Service,
  signal: AbortSignal,
  task: () => Promise<void>,
  maxIdleMs = 30_000,
): Promise<void> {
  while (!signal.aborted) {
    const startedAt = Date.now()
    await task().catch((error: unknown) => log({ event, ...getErrorLogFields(error) }))
    const idleMs = Math.min((Date.now() - startedAt) * IDLE_TO_BUSY_RATIO, maxIdleMs)
    await sleep(Math.max(intervalMs, idleMs), undefined, { signal }).catch(() => undefined)
  }
}
