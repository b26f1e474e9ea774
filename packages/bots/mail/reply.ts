import { type Engine, withTenant } from '../../core/engine.ts'
import { PinpageError } from '../../core/errors.ts'
import type { Delivery } from '../../core/ports/queue.ts'
import { NOTICES } from '../notices.ts'
import { hashIds } from '../records.ts'
import { createReport, type Report, throwIfRetryable } from '../report.ts'
import type { BotSettings } from '../settings.ts'
import { isAllowed, isSameAddress } from './addresses.ts'
import { composeReply } from './compose.ts'
import type { IncomingMail } from './incoming.ts'
import type { OutgoingMail } from './sender.ts'
import { resolveFiles, saveThreadDocuments } from './thread.ts'

const MAX_FILES = 20
const MAX_QUESTIONS = 20

export type MailReply = OutgoingMail & {
  /** An internal error, which the reply reports without its details. */
  error?: Error
  /** Associates the thread's documents with the id that the sending service assigned to the reply. */
  recordMessageId(id: string): Promise<void>
}

/** The reply to a message, addressed to its From and never its Reply-To. Undefined if no reply is due. */
export async function createReply(
  mail: IncomingMail,
  baseEngine: Engine,
  { mailFrom, mailAllow = [] }: Pick<BotSettings, 'mailFrom' | 'mailAllow'>,
  delivery: Delivery,
): Promise<MailReply | undefined> {
  const { sender, questions } = mail
  const from = mailFrom ?? mail.recipient
  if (!from) throw new PinpageError('invalid_setting', 'The message names no recipient, so set PINPAGE_MAIL_FROM.')
  if (isSameAddress(sender, from) || !isAllowed(sender, mailAllow)) return undefined
  if (mail.isAcknowledgement && questions.length === 0 && mail.attached.length === 0) return undefined

  const engine = withTenant(baseEngine, `mail-${await hashIds(sender.toLowerCase())}`)
  const files = await resolveFiles(mail, engine)
  const reports: Report[] = []
  for (const file of files.slice(0, MAX_FILES)) {
    reports.push(await createReport(file, questions.slice(0, MAX_QUESTIONS), engine))
    throwIfRetryable(reports.at(-1)!, delivery)
  }

  const threadId = files[0]?.conversation.threadId
  const documents = reports.flatMap(({ name, document }) =>
    document ? [{ name, id: document.manifest.id, threadId }] : [],
  )
  const recordMessageId = (id: string): Promise<void> => saveThreadDocuments(id, documents, engine)
  const messageId = `<${crypto.randomUUID()}@${from.split('@')[1]}>`
  await Promise.all([recordMessageId(messageId), mail.messageId && recordMessageId(mail.messageId)])
  const raw = await composeReply(
    mail,
    { from, messageId },
    { reports, notices: getNotices(files.length, questions.length) },
  )
  return { from, to: sender, raw, error: reports.find(({ error }) => error)?.error, recordMessageId }
}

function getNotices(fileCount: number, questionCount: number): string[] {
  if (fileCount === 0) return [questionCount === 0 ? NOTICES.help : NOTICES.noFile]
  return [
    ...(fileCount > MAX_FILES ? [NOTICES.tooMany(MAX_FILES, 'files')] : []),
    ...(questionCount > MAX_QUESTIONS ? [NOTICES.tooMany(MAX_QUESTIONS, 'questions')] : []),
  ]
}
