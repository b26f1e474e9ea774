import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse, request as send } from 'node:http'
import type { AddressInfo } from 'node:net'
import { buffer } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

export type Exchange = { request: IncomingMessage; body: Buffer; response: ServerResponse; count: number }
type Responder = (exchange: Exchange) => unknown

export async function startServer(respond: Responder) {
  const requests: IncomingMessage[] = []
  const server = createServer(async (request, response) => {
    const count = requests.push(request)
    await respond({ request, body: await buffer(request), response, count })
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    stop: () => server.close().closeAllConnections(),
  }
}

/** A server for the current test. `count` is the request's number, from 1. */
export async function startTestServer(respond: Responder) {
  const server = await startServer(respond)
  onTestFinished(server.stop)
  return server
}

/** Forwards a request to `target` unchanged, Host included, so that its signature stays valid. */
export async function forward({ request, body }: Exchange, target: string) {
  const { method, url: path, headers } = request
  // MinIO may close a connection after an error response, so none is reused.
  const outgoing = send(new URL(target), { method, path, headers, agent: false })
  const [response] = (await once(outgoing.end(body), 'response')) as [IncomingMessage]
  return { status: response.statusCode!, headers: response.headers, body: await buffer(response) }
}

/** If `target` closes the connection, this server closes the client's too. */
export async function relay(exchange: Exchange, target: string) {
  const response = await forward(exchange, target).catch(() => undefined)
  if (response) exchange.response.writeHead(response.status, response.headers).end(response.body)
  else exchange.response.destroy()
}
