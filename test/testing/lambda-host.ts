// Runs the bundle in the current directory as Lambda's Node runtime does, behind a loopback server.
// It accepts Lambda's Invoke call, and converts any other request to a function URL event.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { Writable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { pathToFileURL } from 'node:url'
import type { LambdaFunctionURLEvent } from 'aws-lambda'

/** `cpuMs` counts every thread, the compiler's and the collector's included. */
export type Usage = { wallMs: number; mainThreadMs: number; cpuMs: number }

const streaming = new WeakSet<object>()
Object.assign(globalThis, {
  awslambda: {
    streamifyResponse(handler: object) {
      streaming.add(handler)
      return handler
    },
    HttpResponseStream: {
      from: (
        response: ServerResponse,
        { statusCode, headers }: { statusCode: number; headers: Record<string, string> },
      ): Writable => response.writeHead(statusCode, headers),
    },
  },
})

function measureUsage(): Usage {
  const ms = ({ user, system }: NodeJS.CpuUsage) => (user + system) / 1000
  const thread = process.threadCpuUsage()
  return { wallMs: performance.now(), mainThreadMs: ms(thread), cpuMs: ms(process.cpuUsage()) }
}

function reportUsage(label: string, since: Usage) {
  const used = Object.entries(measureUsage()).map(([name, ms]) => [name, ms - since[name as keyof Usage]])
  console.log(`${label} ${JSON.stringify(Object.fromEntries(used))}`)
}

function createUrlEvent({ url, method = '', headers }: IncomingMessage, body: Buffer): LambdaFunctionURLEvent {
  const { pathname: path, search } = new URL(url!, 'http://host')
  const domainName = 'abc.lambda-url.us-east-1.on.aws'
  const http = { method, path, protocol: 'HTTP/1.1', sourceIp: '192.0.2.1', userAgent: 'Amazon CloudFront' }
  const constants = {
    accountId: 'anonymous',
    apiId: 'abc',
    domainPrefix: 'abc',
    routeKey: '$default',
    stage: '$default',
  }
  const time = { time: new Date().toUTCString(), timeEpoch: Date.now() }
  return {
    version: '2.0',
    routeKey: '$default',
    rawPath: path,
    rawQueryString: search.slice(1),
    headers: { ...(headers as Record<string, string>), host: domainName, 'x-forwarded-proto': 'https' },
    requestContext: { ...constants, ...time, domainName, http, requestId: crypto.randomUUID() },
    ...(body.length > 0 && { body: body.toString('base64') }),
    isBase64Encoded: body.length > 0,
  }
}

const MAX_EVENT_BYTES = 6 * 2 ** 20

async function invoke(request: IncomingMessage, response: ServerResponse) {
  const body = await buffer(request)
  const direct = request.url!.startsWith('/2015-03-31/')
  const json = direct ? body.toString() : JSON.stringify(createUrlEvent(request, body))
  if (json.length > MAX_EVENT_BYTES) return response.writeHead(413).end()
  const [event, context] = [JSON.parse(json), { awsRequestId: crypto.randomUUID() }]
  if (streaming.has(handler)) return handler(event, response, context)
  const result = await handler(event, context)
  if (direct) return response.end(JSON.stringify(result ?? null))
  response
    .writeHead(result.statusCode, result.headers)
    .end(Buffer.from(result.body, result.isBase64Encoded ? 'base64' : 'utf8'))
}

const beforeInit = measureUsage()
const { handler } = await import(pathToFileURL('index.js').href)
reportUsage('INIT', beforeInit)

const server = createServer(async (request, response) => {
  const before = measureUsage()
  await invoke(request, response).catch((error) => {
    console.error(error)
    response
      .writeHead(200, { 'x-amz-function-error': 'Unhandled' })
      .end(JSON.stringify({ errorMessage: error.message }))
  })
  reportUsage('REPORT', before)
})
server.keepAliveTimeout = 0
server.listen(0, '127.0.0.1', () =>
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`),
)
