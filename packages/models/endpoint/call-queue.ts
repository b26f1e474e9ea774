import { PinpageError } from '../../core/errors.ts'

export type QueueLimits = { running: number; waiting: number; timeoutMs: number }
export type CallQueue = <Result>(task: () => Promise<Result>, signal: AbortSignal) => Promise<Result>

/** A FIFO queue. A task never starts if `limits.timeoutMs` elapses or its signal is aborted while it waits. */
export function createCallQueue(limits: QueueLimits): CallQueue {
  const waiting = new Set<() => void>()
  let running = 0

  function waitForSlot(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const dequeue = (): void => {
        waiting.delete(start)
        clearTimeout(timer)
        signal.removeEventListener('abort', cancel)
      }
      const start = (): void => {
        dequeue()
        resolve()
      }
      const cancel = (): void => {
        dequeue()
        reject(createBusyError())
      }
      const timer = setTimeout(cancel, limits.timeoutMs)
      signal.addEventListener('abort', cancel)
      waiting.add(start)
    })
  }

  return async (task, signal) => {
    if (running < limits.running) running++
    else if (waiting.size < limits.waiting && !signal.aborted) await waitForSlot(signal)
    else throw createBusyError()
    try {
      return await task()
    } finally {
      const [next] = waiting
      if (next) next()
      else running--
    }
  }
}

export function createBusyError(): PinpageError {
  return new PinpageError('busy', 'The encoders are busy. Try again shortly.')
}
