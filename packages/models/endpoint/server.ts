import type { Encoders } from '../../core/ports/encoders.ts'
import { type HttpServer, startHttpServer } from '../../remote/http-server.ts'
import { createEndpointApp, type EndpointOptions } from './app.ts'

// SageMaker kills a container 30 seconds after SIGTERM.
const DRAIN_TIMEOUT_MS = 25_000

export async function startEndpoint(
  encoders: Encoders,
  { port = 0, host = '127.0.0.1', ...options }: EndpointOptions & { port?: number; host?: string } = {},
): Promise<HttpServer> {
  const { fetch } = createEndpointApp(encoders, options)
  return startHttpServer(fetch, { port, host, drainTimeoutMs: DRAIN_TIMEOUT_MS })
}

/** Loads the models that every question uses. */
export async function warmUp(encoders: Encoders): Promise<void> {
  await encoders.embedTexts({ texts: ['ready'] })
  await encoders.rerank({ question: 'ready', texts: ['ready'] })
  await encoders.readTexts({ question: 'ready', passages: [['ready']] })
}
