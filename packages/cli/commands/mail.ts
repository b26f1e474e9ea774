import { Command } from 'commander'
import { PinpageError } from '../../core/errors.ts'
import { writeOutput } from '../output.ts'

const MAX_MESSAGE_BYTES = 200_000_000

export const mailCommand = new Command('mail')
  .description("Read an email on stdin and print the bot's reply, or nothing where it should get none")
  .addHelpText('after', '\nExample:\n  PINPAGE_MAIL_ALLOW=example.com pinpage mail < message.eml')
  .action(answerMail)

async function answerMail(): Promise<void> {
  if (process.stdin.isTTY) mailCommand.help({ error: true })
  const [{ readLimitedStream }, { readMail }] = await Promise.all([
    import('../../bots/read-limited-stream.ts'),
    import('../../bots/mail/incoming.ts'),
  ])
  const mail = await readMail(await readLimitedStream(process.stdin, MAX_MESSAGE_BYTES, 'message'))
  if (!mail) return

  const [{ createReply: replyTo }, { createLocalEngine }] = await Promise.all([
    import('../../bots/mail/reply.ts'),
    import('../../local/engine.ts'),
  ])
  const { engine, settings, close } = await createLocalEngine()
  try {
    if (!settings.mailAllow?.length) {
      throw new PinpageError('invalid_setting', 'Set PINPAGE_MAIL_ALLOW to the addresses and domains to answer.')
    }
    if (settings.mailDmarc === 'require' && !mail.isAuthenticated) {
      console.error(
        'No reply: the first DMARC result in Authentication-Results must be a pass for the From domain, unless PINPAGE_MAIL_DMARC is skip.',
      )
      return
    }
    // The mail server handles an error by retrying.
    const reply = await replyTo(mail, engine, settings, { attempt: 1, isLastAttempt: false })
    if (reply?.error) throw reply.error
    if (reply) writeOutput(reply.raw)
  } finally {
    await close()
  }
}
