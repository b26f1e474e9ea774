import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { etag } from 'hono/etag'
import { getMimeType } from 'hono/utils/mime'
import { createContentSecurityPolicy } from '../../api/content-security-policy.ts'
import type { App, RequestContext } from '../../api/context.ts'

export const BUILT_ASSETS = fileURLToPath(new URL('../../../dist/web-assets', import.meta.url))

/** Serves the built page. If it isn't built, `/` redirects to the API reference. */
export function addWebPage(app: App, directory: string, uploadOrigin?: string): void {
  async function sendAsset(name: string, context: RequestContext): Promise<Response | undefined> {
    const bytes = await readFile(join(directory, name)).catch(() => undefined)
    const headers = {
      'content-type': getMimeType(name) ?? 'application/octet-stream',
      'content-security-policy': createContentSecurityPolicy(uploadOrigin),
      'cache-control': 'no-cache',
    }
    return bytes && context.body(bytes, 200, headers)
  }
  app.get('/', etag(), async (context) => (await sendAsset('index.html', context)) ?? context.redirect('/docs'))
  app.get(
    '/assets/:name{[a-z][a-z0-9.-]*}',
    etag(),
    async (context) => (await sendAsset(context.req.param('name'), context)) ?? context.notFound(),
  )
}
