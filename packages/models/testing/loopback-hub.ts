import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { basename } from 'node:path'
import { onTestFinished } from 'vitest'

/** Handles one request instead of the file server. */
export type RequestHandler = (response: ServerResponse, request: IncomingMessage) => void

/** Serves files by base name, with ranges, until the test ends. Each handler takes one request for the weights. */
export async function startHub(files: Record<string, Uint8Array>, handlers: RequestHandler[] = []) {
  const requests: IncomingMessage[] = []
  const server = createServer((request, response) => {
    requests.push(request)
    const name = basename(request.url!)
    const handler = name === 'model.safetensors' && handlers.shift()
    if (handler) return handler(response, request)
    const from = Number(request.headers.range?.match(/^bytes=(\d+)-$/)?.[1] ?? 0)
    const bytes = files[name]?.subarray(from)
    response.writeHead(bytes ? (from ? 206 : 200) : 404, { 'content-length': bytes?.length ?? 0 }).end(bytes)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = () => server.close().closeAllConnections()
  onTestFinished(close)
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server, requests, close }
}

/** Sends the first half of a file, then closes the connection or stalls. */
export function sendFirstHalf(bytes: Uint8Array, failure: 'drop' | 'stall'): RequestHandler {
  return (response) => {
    response.writeHead(200, { 'content-length': bytes.length })
    response.write(bytes.subarray(0, bytes.length / 2), () => failure === 'drop' && response.socket?.end())
  }
}
