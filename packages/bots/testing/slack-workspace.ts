import { expect } from 'vitest'
import type { Engine } from '../../core/engine.ts'
import type { Delivery, Job } from '../../core/ports/queue.ts'
import { createBotJobHandlers } from '../jobs.ts'
import { createSlackEventHandler } from '../slack/events.ts'
import { FIRST_ATTEMPT } from './bot-engine.ts'
import { BOT_TOKEN, createEventCallback, createSignedRequest, SIGNING_SECRET } from './slack-events.ts'
import { startSlackServer } from './slack-server.ts'

let eventCount = 0

/** The bot's event handler and job handler, and a mock Slack server. The test replaces the queue between them. */
export async function createSlackWorkspace(engine: Engine) {
  const slack = await startSlackServer()
  const settings = {
    slackSigningSecret: SIGNING_SECRET,
    slackBotToken: BOT_TOKEN,
    slackApiUrl: slack.apiUrl,
    mailDmarc: 'require',
  } as const
  const handlers = createBotJobHandlers({ engine, settings })
  const runJob = (job: Job, delivery: Delivery = FIRST_ATTEMPT) => handlers.slack!(job, delivery)

  async function receiveEvent(event: object) {
    const jobs: Job[] = []
    const handler = createSlackEventHandler(settings, { send: async (more) => void jobs.push(...more) })!
    const request = createSignedRequest(
      createEventCallback({ ts: `1700000000.${String(++eventCount).padStart(6, '0')}`, ...event }),
    )
    expect((await handler(new Request('http://localhost/slack/events', request))).status).toBe(200)
    return jobs[0] as Job & { ts: string }
  }

  /** Returns the message's timestamp, and the texts of the replies to it. */
  async function sendMessage(event: object) {
    const [job, before] = [await receiveEvent(event), slack.messages.length]
    await runJob(job)
    return { ts: job.ts, replies: slack.messages.slice(before).map(({ text }) => text) }
  }

  const environment = { SLACK_SIGNING_SECRET: SIGNING_SECRET, SLACK_BOT_TOKEN: BOT_TOKEN, SLACK_API_URL: slack.apiUrl }
  return { slack, settings, handlers, environment, receiveEvent, runJob, sendMessage }
}
