import { createHmac } from 'node:crypto'

export const SIGNING_SECRET = 'test-signing-secret'
export const BOT_TOKEN = 'test-bot-token'
export const BOT_USER = 'UBOT'

export function createSignedRequest(payload: unknown, { secret = SIGNING_SECRET, skewSeconds = 0 } = {}) {
  const body = JSON.stringify(payload)
  const timestamp = String(Math.round(Date.now() / 1000) + skewSeconds)
  const signature = createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')
  const headers = {
    'content-type': 'application/json',
    'x-slack-request-timestamp': timestamp,
    'x-slack-signature': `v0=${signature}`,
  }
  return { method: 'POST', headers, body }
}

export function createEventCallback(event: object) {
  return {
    type: 'event_callback',
    team_id: 'T1',
    event_id: `Ev${crypto.randomUUID()}`,
    authorizations: [{ team_id: 'T1', user_id: BOT_USER, is_bot: true }],
    event: { type: 'app_mention', user: 'U1', channel: 'C1', ts: '1700000000.000100', ...event },
  }
}
