import type { ExecutionContext } from 'hono'
import type { App } from '../packages/api/context.ts'
// @ts-expect-error The bundle holds this file, and workerd compiles it.
import wasm from './ort.wasm'
import { createEdgeApp } from './wiring/edge.ts'
import { createBundledHeads } from './wiring/heads.ts'
import { createSdkConfig } from './wiring/sdk-config.ts'
import type { Environment } from './wiring/settings.ts'

let app: App | undefined

export default {
  async fetch(request: Request, environment: Environment, execution: ExecutionContext): Promise<Response> {
    app ??= await createEdgeApp(environment, createBundledHeads(wasm), createSdkConfig(environment))
    return app.fetch(request, {}, execution)
  },
}
