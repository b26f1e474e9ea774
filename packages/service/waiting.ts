import { encodeJson, sha256Hex } from '../core/bytes.ts'
import type { Engine } from '../core/engine.ts'
import type { Job } from '../core/ports/queue.ts'
import { putInDocument } from '../core/storage/documents.ts'
import { getDocumentPrefix } from '../core/storage/keys.ts'
import { listEntries, readJob } from './objects.ts'
import type { Service } from './service.ts'

/** The time limit of one request. */
export type Deadline = {
  /** When polling must stop, in epoch milliseconds. It leaves a margin for saving partial results. */
  expiresAt: number
  /** Aborted when the client disconnects before it has the response. */
  signal?: AbortSignal
  /** Registers a task that continues after the response. */
  runInBackground(task: Promise<unknown>): void
}

const POLL_INTERVAL_MS = 300

const waitersByDocument = new Map<string, Set<() => void>>()

/**
 * Calls `check` until it returns a value, or returns undefined at `expiresAt`.
 * A worker in this process triggers the next check at once, through `notifyWaiters`.
 */
export async function pollDocument<Result>(
  id: string,
  { tenant }: Engine,
  { expiresAt, signal }: Pick<Deadline, 'expiresAt' | 'signal'>,
  check: () => Promise<Result | undefined>,
): Promise<Result | undefined> {
  for (;;) {
    signal?.throwIfAborted()
    // Registered before `check`, so that a notification during it isn't lost.
    using waiter = createWaiter(getDocumentPrefix(tenant, id), Math.min(POLL_INTERVAL_MS, expiresAt - Date.now()))
    const result = await check()
    if (result !== undefined || Date.now() >= expiresAt) return result
    await waiter.promise
  }
}

export function notifyWaiters(id: string, { tenant }: Pick<Engine, 'tenant'>): void {
  for (const notify of waitersByDocument.get(getDocumentPrefix(tenant, id)) ?? []) notify()
}

function createWaiter(documentPrefix: string, timeoutMs: number): Disposable & { promise: Promise<void> } {
  const { promise, resolve } = Promise.withResolvers<void>()
  const timer = setTimeout(resolve, Math.max(timeoutMs, 0))
  const waiters = waitersByDocument.get(documentPrefix) ?? new Set()
  waitersByDocument.set(documentPrefix, waiters.add(resolve))
  return {
    promise,
    [Symbol.dispose]() {
      clearTimeout(timer)
      waiters.delete(resolve)
      if (waiters.size === 0) waitersByDocument.delete(documentPrefix)
    },
  }
}

/** The result of `task`, or undefined at `expiresAt`. The task isn't cancelled. */
export function raceDeadline<Result>(expiresAt: number, task: Promise<Result>): Promise<Result | undefined> {
  const timeout = Promise.withResolvers<undefined>()
  const timer = setTimeout(() => timeout.resolve(undefined), Math.max(expiresAt - Date.now(), 0))
  return Promise.race([task, timeout.promise]).finally(() => clearTimeout(timer))
}

/** Stores `job` until the document is ready or has failed, so that no worker blocks on another. */
export async function deferJob(id: string, job: Job, engine: Engine): Promise<void> {
  const bytes = encodeJson(job)
  await putInDocument(id, `${getDeferredJobsPrefix(id, engine)}${await sha256Hex(bytes)}`, bytes, engine)
}

export async function sendDeferredJobs(id: string, { engine, queue }: Service): Promise<void> {
  for (const { key } of await listEntries(engine.store, getDeferredJobsPrefix(id, engine))) {
    const job = await readJob(engine.store, key)
    if (job) await queue.send([job])
    await engine.store.delete(key)
  }
}

function getDeferredJobsPrefix(id: string, { tenant }: Engine): string {
  return `${getDocumentPrefix(tenant, id)}parked/`
}
