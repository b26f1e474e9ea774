import { createMailJobs } from '../packages/bots/mail/receipt.ts'
import { botSettings } from '../packages/bots/settings.ts'
import { readSettings } from '../packages/core/settings.ts'
import { log } from './wiring/log.ts'
import { queue } from './wiring/queue.ts'

const settings = readSettings(botSettings, process.env)

export function handler(event: unknown): Promise<void> {
  const { jobs, refused } = createMailJobs(event, settings)
  for (const rejection of refused) log({ event: 'mail refused', ...rejection })
  return queue.send(jobs)
}
