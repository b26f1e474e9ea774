import { attempt } from 'es-toolkit'
import { PinpageError } from '../core/errors.ts'
import type { Service } from '../service/service.ts'
import { type Deadline, raceDeadline } from '../service/waiting.ts'
import type { RequestContext } from './context.ts'

const MAX_MARGIN_MS = 2000

/** Runs `handler`, and throws `timeout` at the deadline. The time spent receiving the body isn't counted. */
export async function runWithDeadline<Result extends object>(
  context: RequestContext,
  handler: (service: Service, deadline: Deadline) => Promise<Result>,
): Promise<Result> {
  const { service, spentMs = 0, backgroundTasks, signal } = context.var
  const allowedMs = service.settings.deadlineSeconds * 1000
  const end = Date.now() + allowedMs - spentMs

  function runInBackground(task: Promise<unknown>): void {
    const settled = task.catch(() => undefined)
    backgroundTasks.push(settled)
    // `executionCtx` throws on platforms that have none. There the process keeps running anyway.
    attempt(() => context.executionCtx.waitUntil(settled))
  }

  const pending = handler(service, { expiresAt: end - Math.min(MAX_MARGIN_MS, allowedMs / 4), signal, runInBackground })
  const result = await raceDeadline(end, pending)
  if (result) return result
  runInBackground(pending)
  throw new PinpageError('timeout', `The call took longer than ${service.settings.deadlineSeconds} seconds.`)
}
