import { type ErrorBody, toErrorBody } from '../core/errors.ts'
import type { Transport } from '../remote/calls.ts'
import { getErrorLogFields, type Log } from '../service/log.ts'

/** Lambda accepts only JSON, so `payload` is base64. */
export type CallEvent = { payload: string }
export type CallReply = { payload: string } | { error: ErrorBody }

/** The server side of `createLambdaTransport`. It returns errors, since Lambda logs a thrown error with its message. */
export function createCallHandler(dispatch: Transport, log: Log): (event: CallEvent) => Promise<CallReply> {
  return async ({ payload }) => {
    const startedAt = Date.now()
    try {
      const reply = await dispatch(Uint8Array.fromBase64(payload))
      log({ event: 'call', ms: Date.now() - startedAt })
      return { payload: reply.toBase64() }
    } catch (error) {
      log({ event: 'call', ms: Date.now() - startedAt, ...getErrorLogFields(error) })
      return { error: toErrorBody(error) }
    }
  }
}
