import { z } from 'zod'
import { sha256Hex } from '../core/bytes.ts'
import { PinpageError } from '../core/errors.ts'
import type { Job } from '../core/ports/queue.ts'
import type { DocumentInfo } from './document-info.ts'
import { getDocumentInfo } from './documents.ts'
import type { Service } from './service.ts'

export type WebhookEvent = {
  type: 'document.ready' | 'document.failed'
  timestamp: string
  data: DocumentInfo & { tenant: string }
}

const TIMEOUT_MS = 15_000

/** Posts the document's state, signed to the Standard Webhooks spec. Every attempt of an event has the same id. */
export async function handleWebhook(job: Job, service: Service): Promise<void> {
  const { webhookUrl, webhookSecret } = service.settings
  const { tenant, id } = z.object({ tenant: z.string(), id: z.string() }).parse(job)
  const info = await getDocumentInfo(id, service)
  if (!webhookUrl || !webhookSecret || !info || info.status === 'indexing') return

  const event: WebhookEvent = { type: `document.${info.status}`, timestamp: info.createdAt, data: { ...info, tenant } }
  const body = JSON.stringify(event)
  const messageId = `msg_${(await sha256Hex(`${tenant} ${id} ${info.status} ${info.createdAt}`)).slice(0, 32)}`
  const now = new Date()
  const { Webhook } = await import('standardwebhooks')
  const response = await fetch(webhookUrl, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      'webhook-id': messageId,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': new Webhook(webhookSecret).sign(messageId, now, body),
    },
    body,
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => undefined)
  await response?.body?.cancel()
  service.log({ event: 'webhook', tenant, document: id, status: response?.status ?? 'no response' })
  // A receiver returns 410 to stop the retries.
  if (!response?.ok && response?.status !== 410) throw new PinpageError('timeout', "The webhook wasn't accepted.")
}
