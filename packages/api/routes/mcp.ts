import { Hono } from 'hono'
import type { Admit } from '../admission.ts'
import type { App, AppEnv } from '../context.ts'

export function createMcpRoutes(admit: Admit): App {
  // The SDK loads on first use, so that it adds nothing to a cold start.
  return new Hono<AppEnv>().post('/mcp', admit(), async (context) =>
    (await import('../mcp/handle-request.ts')).handleMcpRequest(context),
  )
}
