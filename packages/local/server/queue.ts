import pLimit from 'p-limit'
import { encodeJson } from '../../core/bytes.ts'
import { toErrorBody } from '../../core/errors.ts'
import type { Job, JobHandlers, Queue } from '../../core/ports/queue.ts'
import type { Store } from '../../core/ports/store.ts'
import { getErrorLogFields, type Log } from '../../service/log.ts'
import { readJob } from '../../service/objects.ts'
import { PREFIXES } from '../../service/prefixes.ts'
import { createFairLimiter, type FairLimiter } from './fair-limiter.ts'
import { createJobLeaseWriter, JOB_LEASE_MS, listUnleasedJobs } from './job-leases.ts'

export type LocalQueue = Queue & {
  /** Starts delivery, beginning with the stored jobs that no other server has leased. */
  start(handlers: JobHandlers): Promise<void>
  /** Reserves this server's jobs for another `JOB_LEASE_MS`. */
  renewLease(): Promise<void>
  /** Takes over the stored jobs of servers that have stopped or whose lease has expired. */
  claimAbandonedJobs(): Promise<void>
  /** The number of unfinished jobs of `tenant`. Inbox files that wait to be added aren't counted. */
  countJobs(tenant: string): number
  /** Stops delivery, and resolves when the running jobs have finished. The other jobs stay in the store. */
  stop(): Promise<void>
}

export type QueueOptions = {
  store: Store
  log: Log
}

type QueuedJob = { key: string; job: Job; attempt: number; blockedSince?: number }

const RETRY_SECONDS = [1, 4, 15, 40]
const WEBHOOK_RETRY_SECONDS = [1, 5, 30, 120, 600, 1800, 7200, 18_000, 36_000]
const BUSY_RETRY_MS = 2000
const STORE_RETRY_MS = 5000
const BLOCKED_TIMEOUT_MS = 1_800_000
const WRITE_CONCURRENCY = 16

// Each kind has its own limit, so that a short document doesn't wait behind the parts of a long one.
const CONCURRENCY_BY_KIND: Record<string, number> = { 'index-part': 2, answer: 2, inbox: 2, 'inbox-answer': 1 }
const DEFAULT_CONCURRENCY = 4

/** An in-process queue. Each job stays in the store until it completes, so that any server can take it over. */
export function createLocalQueue({ store, log }: QueueOptions): LocalQueue {
  const limiters = new Map<string, FairLimiter>()
  /** By key: the jobs that are pending, running or waiting for a retry in this process. */
  const ownedJobs = new Map<string, Job>()
  const running = new Set<Promise<void>>()
  const timers = new Set<NodeJS.Timeout>()
  const writeLease = createJobLeaseWriter(store)
  let handlers: JobHandlers | undefined

  function addJob(key: string, job: Job): void {
    // A job of another kind is left for a server that has its handler.
    if (ownedJobs.has(key) || !handlers?.[job.kind]) return
    ownedJobs.set(key, job)
    enqueue({ key, job, attempt: 1 })
  }

  function enqueue(queued: QueuedJob): void {
    const { kind } = queued.job
    const limit = limiters.getOrInsertComputed(kind, () =>
      createFairLimiter(CONCURRENCY_BY_KIND[kind] ?? DEFAULT_CONCURRENCY),
    )
    void limit(getJobTenant(queued.job), async () => {
      const delivery = deliver(queued).catch((error: unknown) => {
        // The job's own object couldn't be read or deleted. An outage of the store doesn't count as an attempt.
        log({ event: 'queue', kind, ...getErrorLogFields(error) })
        enqueueAfter(queued, STORE_RETRY_MS)
      })
      running.add(delivery)
      await delivery
      running.delete(delivery)
    })
  }

  async function deliver(queued: QueuedJob): Promise<void> {
    const { key, job, attempt } = queued
    const handle = handlers?.[job.kind]
    if (!handle) return
    // Another server may have completed the job.
    if (!(await store.get(key))) return void ownedJobs.delete(key)
    const delaySeconds = getRetrySeconds(job)[attempt - 1]
    try {
      await handle(job, { attempt, isLastAttempt: delaySeconds === undefined })
    } catch (error) {
      if (!handlers) return
      const { code } = toErrorBody(error)
      const blocked = { blockedSince: Date.now(), ...queued }
      const canWait = Date.now() - blocked.blockedSince < BLOCKED_TIMEOUT_MS
      // Waiting for another worker's lease doesn't count as an attempt.
      if (code === 'busy' && canWait) return enqueueAfter(blocked, BUSY_RETRY_MS)
      if (delaySeconds !== undefined) return enqueueAfter({ ...queued, attempt: attempt + 1 }, delaySeconds * 1000)
      // The last attempt couldn't store its failure, so dropping the job would leave its document `indexing`.
      if (code === 'store_unavailable' && canWait) return enqueueAfter(blocked, STORE_RETRY_MS)
      log({ event: 'job given up', kind: job.kind, ...getErrorLogFields(error) })
    }
    await store.delete(key)
    ownedJobs.delete(key)
  }

  function enqueueAfter(queued: QueuedJob, ms: number): void {
    if (!handlers) return
    const timer = setTimeout(() => {
      timers.delete(timer)
      enqueue(queued)
    }, ms)
    timers.add(timer)
  }

  async function claimJobs(minAgeMs: number): Promise<void> {
    for (const { key, modified } of await listUnleasedJobs(store)) {
      if (ownedJobs.has(key) || Date.now() - modified.getTime() < minAgeMs) continue
      const job = await readJob(store, key)
      if (job) addJob(key, job)
      else await store.delete(key)
    }
  }

  return {
    async send(jobs) {
      await pLimit(WRITE_CONCURRENCY).map(jobs, async (job, index) => {
        const key = `${PREFIXES.queue}${Date.now()}-${String(index).padStart(6, '0')}-${crypto.randomUUID()}`
        await store.put(key, encodeJson(job))
        addJob(key, job)
      })
    },

    start(jobHandlers) {
      handlers = jobHandlers
      return claimJobs(Number.NEGATIVE_INFINITY)
    },

    renewLease: () => writeLease([...ownedJobs.keys()]),

    // A new job isn't in its server's lease until the next renewal.
    claimAbandonedJobs: () => claimJobs(JOB_LEASE_MS),

    countJobs: (tenant) =>
      [...ownedJobs.values()].filter((job) => job.tenant === tenant && job.kind !== 'inbox-answer').length,

    async stop() {
      handlers = undefined
      for (const timer of timers) clearTimeout(timer)
      await Promise.all(running)
      ownedJobs.clear()
      await writeLease([]).catch((error: unknown) => log({ event: 'queue', ...getErrorLogFields(error) }))
    },
  }
}

/** An inbox job has its tenant in its key. The jobs of no tenant share the empty name. */
function getJobTenant({ kind, tenant, key }: Job): string {
  return String((kind === 'inbox' ? String(key).split('/')[1] : tenant) ?? '')
}

function getRetrySeconds({ kind }: Job): number[] {
  return kind === 'webhook' ? WEBHOOK_RETRY_SECONDS : RETRY_SECONDS
}
