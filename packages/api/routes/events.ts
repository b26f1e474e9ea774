import { Hono } from 'hono'
import { timingSafeEqual } from 'hono/utils/buffer'
import { z } from 'zod'
import { PinpageError } from '../../core/errors.ts'
import { parseS3Event } from '../../service/s3-events.ts'
import type { Service } from '../../service/service.ts'
import { getBearerToken } from '../access.ts'
import { limitBody } from '../admission.ts'
import type { App, AppEnv, AppOptions } from '../context.ts'
import { runWithDeadline } from '../deadline.ts'
import { readJsonBody } from '../input.ts'

export function createEventRoutes(service: Service, { bucket }: AppOptions): App {
  const { eventsSecret } = service.settings
  return new Hono<AppEnv>().post(
    '/v1/events/s3',
    async (context, next) => {
      if (!eventsSecret || !(await timingSafeEqual(getBearerToken(context) ?? '', eventsSecret))) {
        throw new PinpageError('unauthorized', 'Events need Authorization: Bearer, with PINPAGE_EVENTS_SECRET.')
      }
      context.set('service', service)
      await next()
    },
    // Exempt from the concurrency limit: a store may not resend a rejected event.
    limitBody(),
    async (context) => {
      const jobs = parseS3Event(await readJsonBody(context, z.looseObject({})), bucket)
      return runWithDeadline(context, async ({ queue }) => {
        await queue.send(jobs)
        return context.json({ queued: jobs.length })
      })
    },
  )
}
