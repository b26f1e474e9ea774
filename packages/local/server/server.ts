import { memoize } from 'es-toolkit'
import { isLoopback } from '../../api/access.ts'
import { createApp } from '../../api/app.ts'
import { createBotJobHandlers } from '../../bots/jobs.ts'
import { createSlackEventHandler } from '../../bots/slack/events.ts'
import type { Engine } from '../../core/engine.ts'
import { startHttpServer } from '../../remote/http-server.ts'
import { hasKeyRecords } from '../../service/api-keys.ts'
import { createJobHandlers } from '../../service/jobs.ts'
import type { Log } from '../../service/log.ts'
import type { Service } from '../../service/service.ts'
import { raceDeadline } from '../../service/waiting.ts'
import { openStore } from '../open-store.ts'
import type { Settings } from '../settings.ts'
import { maintainQueue, scheduleSweeps, watchInbox } from './periodic-tasks.ts'
import { createLocalQueue } from './queue.ts'
import { addWebPage, BUILT_ASSETS } from './web-page.ts'

export type ServerOptions = {
  /** 0, the default, selects a free port. */
  port?: number
  host?: string
  log?: Log
  /** The directory of the built web page. */
  assets?: string
}

export type RunningServer = {
  url: string
  needsKey: boolean
  /** Drains requests and jobs for a few seconds. Unfinished jobs resume on another server or at the next start. */
  close(): Promise<void>
}

const MAX_JOBS_PER_TENANT = 2000
const DRAIN_TIMEOUT_MS = 5000
// Node's default of five minutes is too short for a gigabyte on a slow connection.
const REQUEST_TIMEOUT_MS = 3_600_000

/** Runs the API, the web page, Slack's route and the workers in this process. The caller closes `engine`. */
export async function startServer(
  { engine, settings }: { engine: Engine; settings: Settings },
  { port = 0, host = '127.0.0.1', log = () => undefined, assets = BUILT_ASSETS }: ServerOptions = {},
): Promise<RunningServer> {
  const queue = createLocalQueue({ store: engine.store, log })
  const service: Service = {
    engine,
    queue,
    settings,
    log,
    openBucket: memoize((name: string) => openStore(`s3://${name}`)),
  }
  const s3 = settings.store.startsWith('s3://')
    ? (await import('../../aws/s3-uploads.ts')).createS3Uploads(settings.store)
    : undefined
  const slack = createSlackEventHandler(settings, queue)
  const keyless = isLoopback(host) && !slack
  const isQueueFull = (tenant: string): boolean => queue.countJobs(tenant) >= MAX_JOBS_PER_TENANT

  const app = createApp(service, { presigner: s3?.presigner, bucket: s3?.bucket, keyless, isQueueFull })
  if (slack) app.post('/slack/events', (context) => slack(context.req.raw))
  addWebPage(app, assets, await s3?.getOrigin())
  const needsKey = (await hasKeyRecords(engine.store)) || !keyless

  await queue.start({
    ...createJobHandlers(service),
    ...(slack && { slack: createBotJobHandlers({ engine, settings }).slack! }),
  })
  const options = { port, host, drainTimeoutMs: DRAIN_TIMEOUT_MS, requestTimeoutMs: REQUEST_TIMEOUT_MS }
  const server = await startHttpServer(app.fetch, options).catch(async (error: unknown) => {
    await raceDeadline(Date.now() + DRAIN_TIMEOUT_MS, queue.stop())
    throw error
  })
  const stopping = new AbortController()
  const periodicTasks = [
    maintainQueue(queue, service, stopping.signal),
    scheduleSweeps(service, stopping.signal),
    s3 ? undefined : watchInbox(service, stopping.signal),
  ]

  async function close(): Promise<void> {
    const end = Date.now() + DRAIN_TIMEOUT_MS
    stopping.abort()
    // Requests drain before the queue stops, since some are waiting for a job.
    await Promise.all([server.close(), raceDeadline(end, Promise.all(periodicTasks))])
    await raceDeadline(end, queue.stop())
  }
  return { url: server.url, needsKey, close }
}
