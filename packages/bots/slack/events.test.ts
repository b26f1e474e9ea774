import { expect, test } from 'vitest'
import type { Job } from '../../core/ports/queue.ts'
import {
  BOT_TOKEN,
  BOT_USER,
  createEventCallback,
  createSignedRequest,
  SIGNING_SECRET,
} from '../testing/slack-events.ts'
import { createSlackEventHandler } from './events.ts'

async function deliverEvent(init: RequestInit) {
  const jobs: Job[] = []
  const queue = { send: async (sent: readonly Job[]) => void jobs.push(...sent) }
  const handler = createSlackEventHandler({ slackSigningSecret: SIGNING_SECRET, slackBotToken: BOT_TOKEN }, queue)!
  const response = await handler(new Request('http://localhost/slack/events', init))
  return { status: response.status, body: await response.text(), jobs }
}

const mention = createEventCallback({
  text: 'Où est le total?',
  files: [{ id: 'F1', name: 'a.pdf', preview: 'Its text' }],
})

test('is disabled without both secrets', () => {
  expect(createSlackEventHandler({ slackBotToken: BOT_TOKEN }, { send: async () => {} })).toBeUndefined()
})

test('echoes the challenge', async () => {
  expect((await deliverEvent(createSignedRequest({ type: 'url_verification', challenge: 'abc' }))).body).toBe(
    '{"challenge":"abc"}',
  )
})

test("queues a mention without the file's preview text", async () => {
  const { status, jobs } = await deliverEvent(createSignedRequest(mention))
  expect(status).toBe(200)
  expect(jobs).toEqual([
    {
      kind: 'slack',
      channel: 'C1',
      ts: mention.event.ts,
      text: 'Où est le total?',
      files: [{ id: 'F1', name: 'a.pdf' }],
    },
  ])
})

test.each([
  ['another secret', () => createSignedRequest(mention, { secret: 'other' }), 401],
  ['an old timestamp', () => createSignedRequest(mention, { skewSeconds: -310 }), 401],
  ['a future timestamp', () => createSignedRequest(mention, { skewSeconds: 310 }), 401],
  ['a timestamp that is no number', () => createSignedRequest(mention, { skewSeconds: Number.NaN }), 401],
  ['a changed body', () => ({ ...createSignedRequest(mention), body: '{}' }), 401],
  ['no signature', () => ({ ...createSignedRequest(mention), headers: {} }), 401],
  ['a huge body', () => createSignedRequest('x'.repeat(1_000_001)), 413],
])('rejects %s', async (_, request, status) => {
  expect(await deliverEvent(request())).toMatchObject({ status, jobs: [] })
})

test.each([
  { bot_id: 'B1' },
  { user: BOT_USER, type: 'message', channel_type: 'im', subtype: 'file_share' },
  { type: 'message', channel_type: 'im', subtype: 'message_changed' },
  { type: 'message', channel_type: 'channel' },
  { type: 'reaction_added' },
])('acknowledges and ignores %j', async (event) => {
  expect(await deliverEvent(createSignedRequest(createEventCallback(event)))).toMatchObject({ status: 200, jobs: [] })
})
