import { z } from 'zod'
import type { BotSettings } from '../settings.ts'
import { isAllowed, parseSingleAddress } from './addresses.ts'

/** SES stores raw mail under this prefix and its message id. */
export const RAW_MAIL_PREFIX = '_mail/'

const messageIdSchema = z.string().regex(/^[\w-]+$/)

export const mailJobSchema = z.object({ kind: z.literal('mail'), messageId: messageIdSchema, sender: z.string() })
type MailJob = z.infer<typeof mailJobSchema>

const verdictSchema = z.object({ status: z.string() }).optional()

const recordSchema = z.object({
  mail: z.object({
    messageId: messageIdSchema,
    source: z.string().nullish(),
    commonHeaders: z.object({ from: z.array(z.string()).default([]) }),
  }),
  receipt: z.object({ dmarcVerdict: verdictSchema, virusVerdict: verdictSchema, spamVerdict: verdictSchema }),
})

const eventSchema = z.object({ Records: z.array(z.object({ ses: recordSchema })) })

export type Rejection = { messageId: string; reason: string }

/** A job for each message of an SES receipt event that may be answered, and a rejection reason for each other. */
export function createMailJobs(
  event: unknown,
  { mailAllow = [] }: Pick<BotSettings, 'mailAllow'>,
): { jobs: MailJob[]; refused: Rejection[] } {
  const jobs: MailJob[] = []
  const refused: Rejection[] = []
  for (const { ses } of eventSchema.parse(event).Records) {
    const { messageId, commonHeaders } = ses.mail
    const sender = parseSingleAddress(commonHeaders.from)
    const reason = getRejectionReason(ses, sender, mailAllow)
    if (reason) refused.push({ messageId, reason })
    else jobs.push({ kind: 'mail', messageId, sender: sender! })
  }
  return { jobs, refused }
}

function getRejectionReason(
  { mail, receipt }: z.infer<typeof recordSchema>,
  sender: string | undefined,
  allowList: readonly string[],
): string | undefined {
  if (!sender) return "The message doesn't have exactly one sender."
  if (!isAllowed(sender, allowList)) return "The sender isn't on the allow-list."
  if (receipt.dmarcVerdict?.status !== 'PASS') return "The DMARC verdict isn't PASS."
  if (receipt.virusVerdict?.status !== 'PASS') return "The virus verdict isn't PASS."
  if (receipt.spamVerdict?.status === 'FAIL') return 'The spam verdict is FAIL.'
  if (!mail.source?.includes('@') || /^mailer-daemon@/i.test(mail.source)) return 'The message is a bounce.'
  return undefined
}
