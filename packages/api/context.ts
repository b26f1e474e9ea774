import type { Context, Hono } from 'hono'
import type { Presigner } from '../service/presigner.ts'
import type { RateLimiter } from '../service/rate-limiter.ts'
import type { BucketLocation } from '../service/s3-events.ts'
import type { Service } from '../service/service.ts'

export type AppOptions = {
  /** For a store that accepts uploads directly. Without it, the API accepts them at its own signed URL. */
  presigner?: Presigner
  /** The store's bucket and prefix, for filtering the records of S3 events. */
  bucket?: BucketLocation
  /** The server listens only on loopback and Slack is off, so it may work without a key. */
  keyless?: boolean
  /** Token buckets that several instances share. Without it, each process counts its own requests. */
  rateLimiter?: RateLimiter
  /** Whether `tenant` has too many queued jobs, so that its uploads are rejected. */
  isQueueFull?: (tenant: string) => boolean
}

export type AppEnv = {
  Variables: {
    requestId: string
    /** Aborted when the client disconnects before it has the response. */
    signal: AbortSignal
    /** Scoped to the caller's tenant. */
    service: Service
    /** The part of the deadline that authentication has used. */
    spentMs: number
    /** Tasks that continue after the response. */
    backgroundTasks: Promise<unknown>[]
    errorFields: { code: string; error?: string }
  }
}

export type App = Hono<AppEnv>
export type RequestContext = Context<AppEnv>
