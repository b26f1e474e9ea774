import { extname } from 'node:path'
import { Worker } from 'node:worker_threads'
import { getErrorMessage, PinpageError } from '../../core/errors.ts'
import { DamagedPageError } from '../format.ts'
import { DOCUMENT_LIMITS } from '../limits.ts'
import { type Calls, getTransferList, type Reply, type Request } from './serve-calls.ts'

export type Pool<C extends Calls> = {
  /** Runs on the first free thread. A raster given as `input` is transferred. `signal` cancels a call that is still queued. */
  run<K extends keyof C & string>(
    call: K,
    input: Parameters<C[K]>[0],
    signal?: AbortSignal,
  ): Promise<Awaited<ReturnType<C[K]>>>
  /** Runs once on every thread that has started, as soon as it is free. */
  broadcast<K extends keyof C & string>(call: K, input: Parameters<C[K]>[0]): void
  close(): Promise<void>
}

export type PoolOptions = {
  /** The worker's path under this package, without an extension. */
  script: string
  size: number
  /** The timeout of one call, measured from when it starts on a thread. */
  timeoutSeconds: number
  data?: unknown
}

/** The page exceeded the timeout or the memory limit, or crashed its thread. */
export class TerminatedPageError extends DamagedPageError {}

type Job = Request & { signal?: AbortSignal; resolve(output: unknown): void; reject(error: unknown): void }
type Thread = { worker: Worker; ready: boolean; broadcastJobs: Job[]; job?: Job; timer?: NodeJS.Timeout }

const IDLE_TIMEOUT_MS = 60_000
// With no limit of its own, a thread crashes the whole process when the machine's memory runs out.
// V8 otherwise reserves 512 MB for each thread's code, which counts against `ulimit -d`.
const resourceLimits = { maxOldGenerationSizeMb: DOCUMENT_LIMITS.parserBytes / 2 ** 20, codeRangeSizeMb: 64 }

/** Threads start when there is work for them, and keep the process alive only while they have some. */
export function createPool<C extends Calls>({ script, size, timeoutSeconds, data }: PoolOptions): Pool<C> {
  const url = new URL(`../${script}${extname(import.meta.url)}`, import.meta.url)
  const threads = new Set<Thread>()
  const queue: Job[] = []

  function dequeueJob(): Job | undefined {
    while (queue[0]?.signal?.aborted) queue[0].reject(queue.shift()!.signal!.reason)
    return queue.shift()
  }

  function dispatch(): void {
    for (const thread of threads) {
      const job = thread.ready && !thread.job && (thread.broadcastJobs.shift() ?? dequeueJob())
      if (job) assignJob(thread, job)
    }
    // The pool at most doubles at each step, so a short document doesn't start a thread for every core.
    const readyCount = [...threads].filter((thread) => thread.ready).length
    const targetSize = Math.min(size, readyCount + Math.min(queue.length, Math.max(1, readyCount)))
    while (threads.size < targetSize) startThread()
    for (const { worker, job } of threads) job || queue.length > 0 ? worker.ref() : worker.unref()
  }

  function startThread(): void {
    // A file can't be a worker's entry in a process started with --input-type, but it can be imported.
    const entry = new URL(`data:text/javascript,${encodeURIComponent(`import ${JSON.stringify(url)}`)}`)
    const thread: Thread = {
      worker: new Worker(entry, { workerData: data, resourceLimits }),
      ready: false,
      broadcastJobs: [],
    }
    threads.add(thread)
    const handleFailure = (cause: unknown): void => {
      if (!threads.has(thread)) return
      const error = new PinpageError('internal', `A thread that reads pages failed: ${getErrorMessage(cause)}`, {
        cause,
      })
      if (!thread.ready && threads.size === 1) for (const job of queue.splice(0)) job.reject(error)
      const isOverLimit = (cause as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY'
      const limit = `${DOCUMENT_LIMITS.parserBytes / 1e9} GB`
      terminateThread(
        thread,
        isOverLimit ? new TerminatedPageError(`it needs more memory than the limit of ${limit}`) : error,
      )
      // A thread that can't start isn't retried until another finishes a call.
      if (thread.ready) dispatch()
    }
    thread.worker.on('message', (reply: Reply) => threads.has(thread) && handleReply(thread, reply))
    thread.worker.on('error', handleFailure)
    thread.worker.on('exit', (code) => handleFailure(`it exited with status ${code}`))
  }

  function assignJob(thread: Thread, job: Job): void {
    thread.job = job
    clearTimeout(thread.timer)
    // Counting ticks excludes the time in which the machine was suspended or the function was frozen.
    let ticks = 0
    thread.timer = setInterval(() => {
      if (++ticks < timeoutSeconds) return
      terminateThread(thread, new TerminatedPageError(`it took longer than the limit of ${timeoutSeconds} seconds`))
      dispatch()
    }, 1000)
    thread.worker.postMessage({ call: job.call, input: job.input } satisfies Request, getTransferList(job.input))
  }

  function handleReply(thread: Thread, reply: Reply): void {
    if (reply.kind === 'done') thread.job?.resolve(reply.output)
    if (reply.kind === 'rejected') {
      const { code, message } = reply
      thread.job?.reject(code === 'damaged_page' ? new DamagedPageError(message) : new PinpageError(code, message))
    }
    if (reply.kind === 'crashed' || (reply.kind === 'done' && reply.shouldRecycle)) {
      terminateThread(thread, new TerminatedPageError('it crashed the parser or needs more memory than the limit'))
    } else {
      clearInterval(thread.timer)
      thread.ready = true
      thread.job = undefined
      thread.timer = setTimeout(() => terminateThread(thread), IDLE_TIMEOUT_MS).unref()
    }
    dispatch()
  }

  function terminateThread(thread: Thread, error?: Error): Promise<number> {
    threads.delete(thread)
    clearInterval(thread.timer)
    thread.job?.reject(error)
    return thread.worker.terminate()
  }

  return {
    run(call, input, signal) {
      const { promise, resolve, reject } = Promise.withResolvers<never>()
      queue.push({ call, input, signal, resolve, reject })
      dispatch()
      return promise
    },
    broadcast(call, input) {
      for (const thread of threads) thread.broadcastJobs.push({ call, input, resolve() {}, reject() {} })
      dispatch()
    },
    async close() {
      const error = new PinpageError('internal', 'pinpage was closed while it was reading a page.')
      for (const job of queue.splice(0)) job.reject(error)
      await Promise.all([...threads].map((thread) => terminateThread(thread, error)))
    },
  }
}
