import type { MiddlewareHandler } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { PinpageError } from '../core/errors.ts'
import type { ServiceSettings } from '../service/settings.ts'
import { createCapacity } from './capacity.ts'
import type { AppEnv, AppOptions } from './context.ts'
import { RetryAfterError } from './errors.ts'
import { enforceTransferRate } from './transfer-rate.ts'

const SMALL_BODY: BodyRule = { maxBytes: 1_000_000 }
const RETRY_SECONDS = 2

export type BodyRule = {
  maxBytes: number
  /** The error message for a body over `maxBytes`. */
  tooLargeMessage?: string
  /** Whether the request uploads a file, and so adds jobs to the queue. */
  addsFile?: boolean
}

/** Creates the middleware that admits an expensive request if the concurrency and memory limits allow it. */
export type Admit = (rule?: BodyRule) => MiddlewareHandler<AppEnv>

export function createAdmission({ callsAtOnce }: ServiceSettings, { isQueueFull }: AppOptions): Admit {
  const reserveCapacity = createCapacity(callsAtOnce)
  return (rule = SMALL_BODY) => {
    const { maxBytes, addsFile } = rule
    const limit = limitBody(rule)
    return async (context, next) => {
      const bytes = context.req.method === 'GET' ? 0 : Number(context.req.header('content-length') ?? maxBytes) || 0
      if (bytes > maxBytes) rejectBody(rule)
      const largeBodyBytes = bytes > SMALL_BODY.maxBytes ? bytes : 0
      const { tenant } = context.var.service.engine
      const release = addsFile && isQueueFull?.(tenant) ? undefined : reserveCapacity(tenant, largeBodyBytes)
      if (!release) throw new RetryAfterError('busy', 'The server is at capacity. Retry shortly.', RETRY_SECONDS)
      try {
        await limit(context, next)
      } finally {
        if (context.var.backgroundTasks.length === 0) release()
        else void waitForTasks(context.var.backgroundTasks).then(release)
      }
    }
  }
}

/** A streamed response can add tasks while the earlier ones run. */
async function waitForTasks(tasks: Promise<unknown>[]): Promise<void> {
  while (tasks.length > 0) await Promise.allSettled(tasks.splice(0))
}

/** Limits the body's size and its transfer rate. */
export function limitBody(rule = SMALL_BODY): MiddlewareHandler<AppEnv> {
  const limit = bodyLimit({ maxSize: rule.maxBytes, onError: () => rejectBody(rule) })
  return async (context, next) => {
    using _rateMonitor = enforceTransferRate(context)
    await limit(context, next)
  }
}

function rejectBody({ maxBytes, tooLargeMessage }: BodyRule): never {
  throw new PinpageError(
    'too_large',
    tooLargeMessage ?? `The request is larger than the limit of ${maxBytes / 1e6} MB.`,
  )
}
