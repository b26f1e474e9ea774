import { memoize } from 'es-toolkit'
import { type CallEvent, type CallReply, createCallHandler } from '../packages/aws/call-handler.ts'
import { createSesSender } from '../packages/aws/ses-sender.ts'
import { createSqsHandler, type SqsEvent, type SqsReply } from '../packages/aws/sqs-handler.ts'
import { createSqsQueue } from '../packages/aws/sqs-queue.ts'
import { createBotJobHandlers } from '../packages/bots/jobs.ts'
import { botSettings } from '../packages/bots/settings.ts'
import { readSettings } from '../packages/core/settings.ts'
import { createOpener } from '../packages/documents/opener.ts'
import { documentSettings } from '../packages/documents/settings.ts'
import { serveOpener } from '../packages/remote/serve-opener.ts'
import { createJobHandlers } from '../packages/service/jobs.ts'
import { createBundledHeads } from './wiring/heads.ts'
import { createCloudService } from './wiring/service.ts'
import { cloudSettings } from './wiring/settings.ts'

const settings = readSettings(cloudSettings.extend({ ...documentSettings.shape, ...botSettings.shape }), process.env)
const service = createCloudService(settings, { opener: createOpener(settings), heads: createBundledHeads() })
const { engine, log } = service

const handleJobs = createSqsHandler({
  handlers: {
    ...createJobHandlers(service),
    ...createBotJobHandlers({ engine, settings, mailSender: createSesSender() }),
  },
  // The URLs of an account's queues differ only in the name.
  getQueue: memoize((arn: string) => createSqsQueue(new URL(arn.split(':').at(-1)!, settings.queue).href)),
  log,
})
const handleCall = createCallHandler(serveOpener(engine.opener, engine.store), log)

export function handler(event: SqsEvent | CallEvent): Promise<SqsReply | CallReply> {
  // The API may delete a document at any time. If it were uploaded again, the parts and page vectors that are still in memory
  // wouldn't be stored, and would be left to the one worker that finishes it, or to the first question.
  engine.memory.clear()
  return 'Records' in event ? handleJobs(event) : handleCall(event)
}
