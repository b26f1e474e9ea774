import { PassThrough } from 'node:stream'
import { text } from 'node:stream/consumers'
import { setImmediate } from 'node:timers/promises'
import type { Context } from 'aws-lambda'
import { Hono } from 'hono'
import { etag } from 'hono/etag'
import { expect, test, vi } from 'vitest'
import type { App } from '../../packages/api/context.ts'
import { createStreamingHandler } from './streaming.ts'

function invoke(app: App, method: string, rawPath: string, headers = {}) {
  const prelude: { statusCode?: number; headers?: Record<string, string> } = {}
  vi.stubGlobal('awslambda', {
    streamifyResponse: (handler: unknown) => handler,
    HttpResponseStream: { from: (stream: unknown, metadata: object) => Object.assign(prelude, metadata) && stream },
  })
  const event = { version: '2.0', rawPath, headers, requestContext: { domainName: 'host', http: { method } } }
  const stream = new PassThrough()
  const invocation = Promise.resolve(createStreamingHandler(app)(event, stream as never, {} as Context))
  return { invocation, response: text(stream).then((body) => ({ ...prelude, body })) }
}

test('ends the response at once, and returns only after the background tasks have settled', async () => {
  const task = Promise.withResolvers()
  const app: App = new Hono()
  app.get('/', (context) => {
    context.executionCtx.waitUntil(task.promise)
    return context.text('accepted', 202)
  })
  const { invocation, response } = invoke(app, 'GET', '/')
  const onReturn = vi.fn()
  const returned = invocation.then(onReturn)

  expect(await response).toMatchObject({ statusCode: 202, body: 'accepted' })
  await setImmediate()
  expect(onReturn).not.toHaveBeenCalled()
  task.reject(new Error('A failed background task does not fail the invocation.'))
  await returned
})

test.each([
  ['a 204', 'DELETE', '/document', 200, '{}'],
  ['a matching ETag', 'GET', '/asset', 200, 'content'],
  ['a redirect', 'GET', '/redirect', 302, '{}'],
  ['an empty stream', 'GET', '/empty', 200, '{}'],
  ['HEAD', 'HEAD', '/asset', 200, '{}'],
])('streams a non-empty body for %s', async (_, method, path, statusCode, body) => {
  const app: App = new Hono()
  app.delete('/document', (context) => context.body(null, 204))
  app.get('/asset', etag(), (context) => context.text('content', 200, { etag: '"v1"' }))
  app.get('/redirect', (context) => context.redirect('/docs'))
  app.get('/empty', (context) => context.text(''))
  expect(await invoke(app, method, path, { 'if-none-match': '"v1"' }).response).toMatchObject({ statusCode, body })
})
