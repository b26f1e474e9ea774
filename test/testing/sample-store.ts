import { readMail } from '../../packages/bots/mail/incoming.ts'
import { createReply } from '../../packages/bots/mail/reply.ts'
import { FIRST_ATTEMPT } from '../../packages/bots/testing/bot-engine.ts'
import { createMail, type MailOptions, SENDER } from '../../packages/bots/testing/mail.ts'
import { createSlackWorkspace } from '../../packages/bots/testing/slack-workspace.ts'
import { encodeUtf8 } from '../../packages/core/bytes.ts'
import { type Engine, withTenant } from '../../packages/core/engine.ts'
import { indexBytes } from '../../packages/core/indexing/index-document.ts'
import type { Job } from '../../packages/core/ports/queue.ts'
import { createLocalQueue } from '../../packages/local/server/queue.ts'
import type { Settings } from '../../packages/local/settings.ts'
import { startAnalysis } from '../../packages/service/analysis.ts'
import { createKey, revokeKey } from '../../packages/service/api-keys.ts'
import { addFile } from '../../packages/service/documents.ts'
import { createJobHandlers } from '../../packages/service/jobs.ts'
import type { Service } from '../../packages/service/service.ts'
import { createInvoice, PASSWORD, QUESTION, readLockedInvoice } from './service.ts'

/** The values needed to read a sample store, which are saved with it. Its keys are valid only for that store. */
export type SampleMetadata = {
  key: string
  revokedKey: string
  analysis: string
  slackThread: string
  mailId: string
}

export const SLACK_DIRECT = { type: 'message', channel_type: 'im', channel: 'D1' }

export async function getMailReply(options: MailOptions, engine: Engine) {
  const response = await createReply(
    (await readMail(await createMail(options)))!,
    engine,
    { mailAllow: [SENDER] },
    FIRST_ATTEMPT,
  )
  return new TextDecoder().decode(response!.raw)
}

/** Fills an empty store with one object of each kind. */
export async function writeSampleStore(engine: Engine, settings: Settings): Promise<SampleMetadata> {
  const { store } = engine
  const log = () => undefined
  await indexBytes(await createInvoice('INV-1001'), engine, { name: 'local.pdf' })

  const [key, revokedKey] = [await createKey('acme', store), await createKey('acme', store)]
  await revokeKey(revokedKey, store)
  const acme = withTenant(engine, 'acme')
  await indexBytes(await readLockedInvoice(), acme, { name: 'locked.pdf', password: PASSWORD })

  const jobs: Job[] = []
  const service: Service = {
    engine: acme,
    queue: { send: async (sent) => void jobs.push(...sent) },
    settings: { ...settings, textractBuckets: 'acme=files' },
    log,
    openBucket: () => store,
  }
  await store.put('inbox/acme/dropped.pdf', await createInvoice('INV-2002'))
  await store.put('inbox/acme/questions.txt', encodeUtf8(`${QUESTION}\n`))
  jobs.push({ kind: 'inbox', key: 'inbox/acme/dropped.pdf' })
  const object = { bucket: 'files', key: 'inbox/acme/dropped.pdf' }
  const analysis = (await startAnalysis(object, [{ question: QUESTION }], 'sample', service))!
  const handlers = createJobHandlers(service)
  for (const job of jobs) await handlers[job.kind]!(job, FIRST_ATTEMPT)

  // As if a server had stopped before indexing this file.
  const queue = createLocalQueue({ store, log })
  await addFile(await createInvoice('INV-3003'), { name: 'waiting.pdf' }, { ...service, queue })

  const { slack, sendMessage } = await createSlackWorkspace(engine)
  const files = [slack.addFile('shared.pdf', await createInvoice('INV-4004'))]
  const { ts: slackThread } = await sendMessage({ ...SLACK_DIRECT, ts: '1600000000.000001', files })

  const mailId = '<sample@example.com>'
  const attachments = [{ filename: 'mailed.pdf', content: Buffer.from(await createInvoice('INV-5005')) }]
  await getMailReply({ messageId: mailId, attachments }, engine)
  return { key, revokedKey, analysis, slackThread, mailId }
}
