import { setTimeout as sleep } from 'node:timers/promises'

const EXIT_INTERRUPTED = 130

/** Resolves at the first SIGTERM or SIGINT. A second one exits at once. */
export function waitForShutdownSignal(): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>()
  let isStopping = false
  // Not `once`: the file-locking libraries exit on a signal if they find no other listener.
  for (const name of ['SIGTERM', 'SIGINT']) {
    process.on(name, () => {
      if (isStopping) process.exit(EXIT_INTERRUPTED)
      isStopping = true
      resolve()
    })
  }
  return promise
}

/** Runs `task`, then `cleanUp`. SIGINT aborts the task's signal, runs `cleanUp` at once, and terminates the process. */
export async function runInterruptible(
  task: (signal: AbortSignal) => Promise<void>,
  cleanUp: () => Promise<void>,
): Promise<void> {
  const controller = new AbortController()
  const interrupted = Promise.withResolvers<void>()
  function interrupt(): void {
    if (controller.signal.aborted) process.exit(EXIT_INTERRUPTED)
    interrupted.resolve()
    controller.abort()
  }
  process.on('SIGINT', interrupt)
  try {
    await Promise.race([task(controller.signal), interrupted.promise])
  } finally {
    await cleanUp()
    process.off('SIGINT', interrupt)
    if (controller.signal.aborted) await raiseInterrupt()
  }
}

/** A shell stops its own loop or script only if the signal itself terminated the command. */
async function raiseInterrupt(): Promise<never> {
  process.kill(process.pid, 'SIGINT')
  // The file-locking libraries' listener releases their locks first, and needs a turn of the event loop.
  await sleep(1000)
  process.exit(EXIT_INTERRUPTED)
}
