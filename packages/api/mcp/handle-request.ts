import { createMcpHandler, originValidationResponse } from '@modelcontextprotocol/server'
import { PinpageError } from '../../core/errors.ts'
import type { WithProvider } from '../../mcp/provider.ts'
import { createMcpServer } from '../../mcp/server.ts'
import { getErrorLogFields } from '../../service/log.ts'
import type { RequestContext } from '../context.ts'
import { runWithDeadline } from '../deadline.ts'
import { createTenantProvider } from './tenant-provider.ts'

// Far more than a call sends. workerd rejects Infinity as a high-water mark.
const MAX_BUFFERED_CHUNKS = 100_000

/** Each request gets a server of its own and no session, so that any instance can handle it. */
export async function handleMcpRequest(context: RequestContext): Promise<Response> {
  const { url, method, headers } = context.req.raw
  const rejection = originValidationResponse(context.req.raw, [new URL(url).hostname])
  if (rejection) return rejection
  const body = await context.req.text()
  // A batch would run many calls under one admission. The protocol has had none since its revision 2025-06-18.
  if (body.trimStart().startsWith('[')) {
    throw new PinpageError('invalid_request', 'The body must be one JSON-RPC message, received a batch.')
  }
  const { signal, backgroundTasks } = context.var
  const handler = createMcpHandler(() => createMcpServer(createWithProvider(context)))
  const response = await handler.fetch(new Request(url, { method, headers, body, signal }))
  if (!response.body || !response.headers.get('content-type')?.startsWith('text/event-stream')) return response
  // The call holds its admission until the stream ends. Buffering keeps a slow reader from delaying that.
  const { readable, writable } = new TransformStream({}, undefined, { highWaterMark: MAX_BUFFERED_CHUNKS })
  backgroundTasks.push(response.body.pipeTo(writable).catch(() => undefined))
  return new Response(readable, response)
}

/** A tool's error has HTTP status 200, so each call has its own log line. */
function createWithProvider(context: RequestContext): WithProvider {
  const { requestId, service, signal, backgroundTasks } = context.var
  return async ({ toolName, onProgress }, use) => {
    const startedAt = Date.now()
    const logCall = (fields?: object): void => {
      const { tenant } = service.engine
      service.log({ event: 'tool call', requestId, tool: toolName, tenant, ms: Date.now() - startedAt, ...fields })
    }
    // The call's own signal aborts once the result is sent, which would cancel the work that continues after a timeout.
    const pending = runWithDeadline(context, (_, deadline) =>
      use(createTenantProvider({ ...service, engine: { ...service.engine, onProgress } }, deadline)),
    )
    backgroundTasks.push(
      pending.then(
        () => logCall(),
        (error: unknown) => logCall(signal.aborted ? { isCancelled: true } : getErrorLogFields(error)),
      ),
    )
    return pending
  }
}
