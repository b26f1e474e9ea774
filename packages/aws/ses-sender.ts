import { SESv2Client, type SESv2ClientConfig, SendEmailCommand } from '@aws-sdk/client-sesv2'
import { REQUEST_TIMEOUTS, wrapAwsError } from './errors.ts'

export type SesSender = { send(mail: { from: string; to: string; raw: Uint8Array }): Promise<string | undefined> }

/** Sends a raw MIME message to `to` alone, regardless of its headers, and returns SES's message id. */
export function createSesSender(config: SESv2ClientConfig = {}): SesSender {
  // SendEmail is not idempotent, so it gets one attempt, on a new connection that can't be stale.
  const requestHandler = { ...REQUEST_TIMEOUTS, httpsAgent: { keepAlive: false } }
  const client = new SESv2Client({ requestHandler, maxAttempts: 1, ...config })
  return {
    async send({ from, to, raw }) {
      const command = new SendEmailCommand({
        FromEmailAddress: from,
        Destination: { ToAddresses: [to] },
        Content: { Raw: { Data: raw } },
      })
      const sent = await client.send(command).catch((error: unknown) => {
        throw wrapAwsError('server_unreachable', 'SES', error)
      })
      return sent.MessageId
    },
  }
}
