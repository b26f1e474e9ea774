import MailComposer from 'nodemailer/lib/mail-composer'

export const BOT = 'ask@bot.example'
export const SENDER = 'sender@example.com'

export type MailOptions = ConstructorParameters<typeof MailComposer>[0]

export function createMail(options: MailOptions) {
  return new MailComposer({ from: SENDER, to: BOT, subject: 'Documents', ...options }).compile().build()
}

type Verdicts = Partial<Record<'dmarc' | 'virus' | 'spam', string>>

/** The event that SES sends to a Lambda action. */
export function createReceiptEvent(
  messageId: string,
  { from = [SENDER], source = SENDER, verdicts = {} as Verdicts } = {},
) {
  const getVerdict = (name: keyof Verdicts) => ({ status: verdicts[name] ?? 'PASS' })
  const mail = { messageId, source, destination: [BOT], headers: [], commonHeaders: { from, to: [BOT] } }
  const receipt = {
    recipients: [BOT],
    spfVerdict: { status: 'PASS' },
    dkimVerdict: { status: 'PASS' },
    dmarcVerdict: getVerdict('dmarc'),
    virusVerdict: getVerdict('virus'),
    spamVerdict: getVerdict('spam'),
    action: { type: 'Lambda', invocationType: 'Event' },
  }
  return { Records: [{ eventSource: 'aws:ses', eventVersion: '1.0', ses: { mail, receipt } }] }
}
