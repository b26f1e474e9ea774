// A worker that takes one job, for a test to kill. Its settings come from the environment.
import { createSesSender } from '../../aws/ses-sender.ts'
import { createLocalEngine } from '../../local/engine.ts'
import { createBotJobHandlers } from '../jobs.ts'

const job = JSON.parse(process.argv[2]!)
const { engine, settings, close } = await createLocalEngine()
const handlers = createBotJobHandlers({ engine, settings, mailSender: createSesSender(), lease: { leaseMs: 4000 } })
await handlers[job.kind]!(job, { attempt: 1, isLastAttempt: false }).finally(close)
