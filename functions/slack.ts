import { handle } from '@hono/aws-lambda'
import { Hono } from 'hono/tiny'
import { botSettings } from '../packages/bots/settings.ts'
import { createSlackEventHandler } from '../packages/bots/slack/events.ts'
import { readSettings } from '../packages/core/settings.ts'
import { queue } from './wiring/queue.ts'

const handleEvent = createSlackEventHandler(readSettings(botSettings, process.env), queue)

export const handler = handle(new Hono().post('/slack/events', (c) => handleEvent?.(c.req.raw) ?? c.notFound()))
