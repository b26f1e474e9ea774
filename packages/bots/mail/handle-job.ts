import { PinpageError } from '../../core/errors.ts'
import type { Delivery, Job } from '../../core/ports/queue.ts'
import { runOnce } from '../../core/storage/lease.ts'
import { PREFIXES } from '../../service/prefixes.ts'
import type { BotWorker } from '../bot-worker.ts'
import { hashIds } from '../records.ts'
import { isSameAddress } from './addresses.ts'
import { readMail } from './incoming.ts'
import { mailJobSchema, RAW_MAIL_PREFIX } from './receipt.ts'
import { createReply, type MailReply } from './reply.ts'

export async function handleMailJob(job: Job, delivery: Delivery, worker: BotWorker): Promise<void> {
  const { engine, settings, mailSender } = worker
  if (!mailSender) throw new PinpageError('invalid_setting', 'A mail job requires a worker with a mailSender.')
  const { messageId, sender } = mailJobSchema.parse(job)
  const stored = await engine.store.get(`${RAW_MAIL_PREFIX}${messageId}`)
  if (!stored) throw new PinpageError('not_found', `The message ${messageId} isn't in the store.`)
  const mail = await readMail(stored.bytes)
  // SES's verdicts apply only to the sender in the receipt event.
  if (!mail || !isSameAddress(mail.sender, sender)) return

  let reply: MailReply | undefined
  let sentId: string | undefined
  // A mail server that sends a message twice keeps its Message-ID, though SES gives each copy an id of its own.
  const key = `${PREFIXES.replies}mail/${await hashIds(sender.toLowerCase(), mail.messageId ?? messageId)}`
  async function sendReply(): Promise<void> {
    reply = await createReply(mail!, engine, settings, delivery)
    sentId = reply && (await mailSender!.send({ from: reply.from, to: reply.to, raw: reply.raw }))
  }
  await runOnce(engine.store, key, sendReply, worker.lease)
  // Outside the lease, so that neither failure causes a duplicate reply.
  if (sentId) await reply?.recordMessageId(sentId)
  if (reply?.error) throw reply.error
}
