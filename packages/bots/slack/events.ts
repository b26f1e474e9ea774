import { attempt } from 'es-toolkit'
import { z } from 'zod'
import { concatBytes, decodeJson, encodeUtf8 } from '../../core/bytes.ts'
import { PinpageError, toErrorBody } from '../../core/errors.ts'
import type { Queue } from '../../core/ports/queue.ts'
import { HTTP_STATUS_BY_CODE } from '../../remote/http-status.ts'
import { readLimitedStream } from '../read-limited-stream.ts'
import { type BotSettings, isSlackEnabled } from '../settings.ts'
import { fileDeletedSchema, slackMessageSchema } from './job.ts'

const MAX_CLOCK_SKEW_SECONDS = 300
const MAX_BODY_BYTES = 1_000_000

const challengeSchema = z.object({ type: z.literal('url_verification'), challenge: z.string() })

const deletionSchema = z.object({ type: z.literal('event_callback'), event: fileDeletedSchema })

/** A person's new message. Edits, joins and the like have other subtypes. */
const callbackSchema = z.object({
  type: z.literal('event_callback'),
  authorizations: z.array(z.object({ user_id: z.string().optional(), is_bot: z.boolean().optional() })).default([]),
  event: slackMessageSchema.extend({
    type: z.enum(['app_mention', 'message']),
    subtype: z.enum(['file_share', 'thread_broadcast']).nullish(),
    user: z.string(),
    bot_id: z.null().optional(),
    bot_profile: z.null().optional(),
  }),
})

/**
 * The handler of `POST /slack/events`, or undefined if Slack is disabled.
 * It only queues the message, since Slack retries an event unless it receives a 2xx within 3 seconds.
 */
export function createSlackEventHandler(
  settings: Pick<BotSettings, 'slackSigningSecret' | 'slackBotToken'>,
  queue: Queue,
): ((request: Request) => Promise<Response>) | undefined {
  if (!isSlackEnabled(settings)) return undefined
  return async (request) => {
    try {
      return await acknowledgeEvent(await readVerifiedPayload(request, settings.slackSigningSecret!), queue)
    } catch (error) {
      if (!(error instanceof PinpageError)) throw error
      return Response.json(toErrorBody(error), { status: HTTP_STATUS_BY_CODE[error.code] })
    }
  }
}

async function acknowledgeEvent(payload: unknown, queue: Queue): Promise<Response> {
  const { data: verification } = challengeSchema.safeParse(payload)
  if (verification) return Response.json({ challenge: verification.challenge })
  const { data: deletion } = deletionSchema.safeParse(payload)
  if (deletion) await queue.send([{ kind: 'slack', ...deletion.event }])
  const { data: callback } = callbackSchema.safeParse(payload)
  if (callback && isAddressedToBot(callback))
    await queue.send([{ kind: 'slack', ...slackMessageSchema.parse(callback.event) }])
  return new Response(null, { status: 200 })
}

function isAddressedToBot({ event, authorizations }: z.infer<typeof callbackSchema>): boolean {
  // The bot's own uploads, and Slackbot's notices, can come without a `bot_id`.
  const bots = ['USLACKBOT', ...authorizations.filter(({ is_bot }) => is_bot).map(({ user_id }) => user_id)]
  return !bots.includes(event.user) && (event.type === 'app_mention' || event.channel_type === 'im')
}

async function readVerifiedPayload({ headers, body }: Request, secret: string): Promise<unknown> {
  const timestamp = headers.get('x-slack-request-timestamp')
  const hex = headers.get('x-slack-signature')?.match(/^v0=([0-9a-f]{64})$/)?.[1]
  if (!timestamp || !hex) throw new PinpageError('unauthorized', "The request doesn't have Slack's signature.")
  if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= MAX_CLOCK_SKEW_SECONDS)) {
    throw new PinpageError('unauthorized', "The request's timestamp is more than five minutes off.")
  }
  const bytes = await readLimitedStream(body ?? [], MAX_BODY_BYTES, 'request')
  const key = await crypto.subtle.importKey('raw', encodeUtf8(secret), { name: 'HMAC', hash: 'SHA-256' }, false, [
    'verify',
  ])
  const signature = Uint8Array.fromHex(hex)
  if (!(await crypto.subtle.verify('HMAC', key, signature, concatBytes([encodeUtf8(`v0:${timestamp}:`), bytes])))) {
    throw new PinpageError('unauthorized', "The request's signature doesn't match the signing secret.")
  }
  const [parseError, payload] = attempt(() => decodeJson(bytes))
  if (parseError) throw new PinpageError('invalid_request', "The request isn't JSON.")
  return payload
}
