import { streamHandle } from '@hono/aws-lambda'
import type { StreamifyHandler } from 'aws-lambda'
import type { Hono } from 'hono'
import type { App } from '../../packages/api/context.ts'
import { fetchNonEmpty } from './non-empty-response.ts'

/**
 * Lambda freezes a function as soon as it returns. One that streams its response can end the response first, which gives
 * the app a `waitUntil`, as workerd has.
 */
export function createStreamingHandler(app: App): StreamifyHandler {
  return awslambda.streamifyResponse(async (event, stream, context) => {
    const pending: Promise<unknown>[] = []
    const execution = {
      waitUntil: (task: Promise<unknown>) => pending.push(task),
      passThroughOnException() {},
      props: {},
    }
    const fetch = (request: Request): Promise<Response> =>
      fetchNonEmpty(request, () => app.fetch(request, {}, execution))
    await (streamHandle({ fetch } as Hono) as unknown as StreamifyHandler)(event, stream, context)
    while (pending.length > 0) await Promise.allSettled(pending.splice(0))
  })
}
