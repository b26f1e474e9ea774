import { PinpageError } from '../core/errors.ts'
import type { RequestContext } from './context.ts'

export const MIN_TRANSFER = { bytes: 30_000, seconds: 15 } as const

/** Fails the request's body with `timeout` if it arrives below `MIN_TRANSFER`, until the result is disposed. */
export function enforceTransferRate(context: RequestContext): Disposable {
  const { raw } = context.req
  let timer: ReturnType<typeof setInterval> | undefined
  let [receivedBytes, elapsedSeconds] = [0, 0]
  const monitor = new TransformStream<Uint8Array, Uint8Array>({
    start(controller) {
      // Counting ticks excludes the time in which the event loop was blocked, and so couldn't read the socket.
      timer = setInterval(() => {
        if (++elapsedSeconds < MIN_TRANSFER.seconds) return
        clearInterval(timer)
        context.header('connection', 'close')
        const { bytes, seconds } = MIN_TRANSFER
        const message = `The request's body arrived at under ${bytes / 1000} kB in ${seconds} seconds. Send it again.`
        controller.error(new PinpageError('timeout', message))
      }, 1000)
    },
    transform(chunk, controller) {
      receivedBytes += chunk.length
      if (receivedBytes >= MIN_TRANSFER.bytes) [receivedBytes, elapsedSeconds] = [0, 0]
      controller.enqueue(chunk)
    },
    flush: () => clearInterval(timer),
  })
  if (raw.body) {
    // Cancelling the source would close the connection before the error is sent.
    const body = raw.body.pipeThrough(monitor, { preventCancel: true })
    const init = { method: raw.method, headers: raw.headers, body, duplex: 'half' }
    context.req.raw = new Request(raw.url, init)
  } else clearInterval(timer)
  return { [Symbol.dispose]: () => clearInterval(timer) }
}
