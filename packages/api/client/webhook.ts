import { getErrorMessage, PinpageError } from '../../core/errors.ts'
import type { WebhookEvent } from '../../service/webhook.ts'

/** The event in a webhook. Throws `unauthorized` unless it is signed with this secret and under five minutes old. */
export async function verifyWebhook(
  body: string | Uint8Array,
  headers: Headers | Record<string, string | string[] | undefined>,
  secret: string,
): Promise<WebhookEvent> {
  const { Webhook } = await import('standardwebhooks')
  const webhook = new Webhook(secret)
  const plain = (headers instanceof Headers ? Object.fromEntries(headers) : headers) as Record<string, string>
  try {
    return webhook.verify(body, plain) as WebhookEvent
  } catch (cause) {
    throw new PinpageError('unauthorized', `The webhook can't be trusted. ${getErrorMessage(cause)}.`, { cause })
  }
}
