import { type ChildProcess, fork } from 'node:child_process'
import { addAbortListener, once } from 'node:events'
import { extname } from 'node:path'
import { PinpageError } from '../../core/errors.ts'
import type { CallOptions } from '../../core/ports/encoders.ts'
import type { OnProgress } from '../../core/progress.ts'
import type { Abort, Method, MethodInput, MethodOutput, Reply, Setup } from './messages.ts'

/** A child process that runs models. It starts on the first call, and restarts after a crash. */
export type ModelProcess = {
  call<Name extends Method>(method: Name, input: MethodInput<Name>, options?: CallOptions): Promise<MethodOutput<Name>>
  /** Terminates the process. Pending calls reject. */
  close(): Promise<void>
}

type PendingCall = PromiseWithResolvers<unknown>
type ProcessState = { child: ChildProcess; pendingCalls: Map<number, PendingCall> }

const EXTENSION = extname(import.meta.url)

export function createModelProcess(setup: Setup, onProgress?: OnProgress): ModelProcess {
  let running: ProcessState | undefined
  let lastId = 0

  function startProcess(): ProcessState {
    const child = fork(new URL(`child${EXTENSION}`, import.meta.url), {
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      // Only the sources need the parent's flags, for their loader.
      execArgv: EXTENSION === '.ts' ? process.execArgv : [],
    })
    const started: ProcessState = { child, pendingCalls: new Map() }
    const rejectPendingCalls = (reason: string): void => {
      if (running === started) running = undefined
      const error = new PinpageError('encoders_unavailable', `The process that runs the models stopped: ${reason}.`)
      for (const pendingCall of started.pendingCalls.values()) pendingCall.reject(error)
    }
    child.on('message', (reply: Reply) =>
      'progress' in reply ? onProgress?.(reply.progress) : settleCall(started, reply),
    )
    child.on('error', (error) => rejectPendingCalls(error.message))
    child.on('exit', (status, signal) => rejectPendingCalls(describeExit(status, signal)))
    child.send?.(setup)
    return started
  }

  return {
    async call(method, input, { signal } = {}) {
      signal?.throwIfAborted()
      running ??= startProcess()
      const { child, pendingCalls } = running
      const id = ++lastId
      const pendingCall = Promise.withResolvers<unknown>()
      child.send?.({ id, method, input })
      pendingCalls.set(id, pendingCall)
      setReferenced(child, true)
      const abortListener =
        signal &&
        addAbortListener(signal, () => {
          // Sending fails only if the child has exited, in which case no work remains to abort.
          child.send?.({ abortId: id } satisfies Abort, () => {})
          pendingCall.reject(signal.reason)
        })
      try {
        return (await pendingCall.promise) as never
      } finally {
        abortListener?.[Symbol.dispose]()
        pendingCalls.delete(id)
        setReferenced(child, pendingCalls.size > 0 || child.killed)
      }
    },
    async close() {
      const child = running?.child
      running = undefined
      if (!child?.kill()) return
      setReferenced(child, true)
      await once(child, 'exit')
    },
  }
}

function settleCall({ pendingCalls }: ProcessState, reply: Extract<Reply, { id: number }>): void {
  const pendingCall = pendingCalls.get(reply.id)
  if ('error' in reply) pendingCall?.reject(new PinpageError(reply.error.code, reply.error.message, reply.error))
  else pendingCall?.resolve(reply.output)
}

/** An idle child doesn't keep its parent from exiting. */
function setReferenced(child: ChildProcess, isReferenced: boolean): void {
  for (const handle of [child, child.channel]) handle?.[isReferenced ? 'ref' : 'unref']()
}

function describeExit(status: number | null, signal: string | null): string {
  if (signal === 'SIGKILL') return 'it was killed, most likely for lack of memory'
  return signal ? `it got ${signal}` : `it exited with status ${status}`
}
