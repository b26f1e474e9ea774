import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import { getErrorMessage, PinpageError } from '../core/errors.ts'

export type HttpServerOptions = {
  /** 0 selects a free port. */
  port: number
  host: string
  /** How long `close` waits for requests in progress before it closes their connections. */
  drainTimeoutMs: number
  /** Node's default is five minutes. */
  requestTimeoutMs?: number
}

export type HttpServer = {
  url: string
  /** Stops accepting connections, and resolves once the requests in progress end or `drainTimeoutMs` elapses. */
  close(): Promise<void>
}

// Longer than the idle timeout of load balancers and clients, so that no connection is closed just as it is reused.
const KEEP_ALIVE_TIMEOUT_MS = 75_000
const IDLE_CHECK_INTERVAL_MS = 50

export async function startHttpServer(
  handler: Parameters<typeof getRequestListener>[0],
  { port, host, drainTimeoutMs, requestTimeoutMs }: HttpServerOptions,
): Promise<HttpServer> {
  const server = createServer(
    { requestTimeout: requestTimeoutMs, keepAliveTimeout: KEEP_ALIVE_TIMEOUT_MS },
    getRequestListener(handler, { overrideGlobalObjects: false }),
  )
  await once(server.listen(port, host), 'listening').catch((cause: NodeJS.ErrnoException) => {
    const reason = cause.code === 'EADDRINUSE' ? 'the port is in use. Set another with --port' : getErrorMessage(cause)
    throw new PinpageError('invalid_setting', `Can't listen on port ${port} of ${host}: ${reason}.`, { cause })
  })
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      // `server.close` closes only the connections that are idle when it is called.
      const idleCheck = setInterval(() => server.closeIdleConnections(), IDLE_CHECK_INTERVAL_MS)
      const drainTimer = setTimeout(() => server.closeAllConnections(), drainTimeoutMs)
      await new Promise((resolve) => server.close(resolve))
      clearInterval(idleCheck)
      clearTimeout(drainTimer)
    },
  }
}
