import { attempt } from 'es-toolkit'
import { Hono } from 'hono'
import { PinpageError } from '../../core/errors.ts'
import { renderPage } from '../../core/indexing/render-page.ts'
import type { Box } from '../../core/page.ts'
import { loadPageText } from '../../core/page-text/page-text.ts'
import { readManifest } from '../../core/storage/manifest.ts'
import type { Admit } from '../admission.ts'
import type { App, AppEnv, RequestContext } from '../context.ts'
import { runWithDeadline } from '../deadline.ts'
import { parseInput } from '../input.ts'
import { requireReadyDocument } from '../lookup.ts'
import { imageQuerySchema, MAX_HIGHLIGHTS, PASSWORD_HEADER } from '../schemas.ts'

export function createPageRoutes(admit: Admit): App {
  return new Hono<AppEnv>().get('/v1/documents/:id/pages/:page', admit(), (context) => {
    const [id, page] = [context.req.param('id'), parsePageNumber(context.req.param('page'))]
    const { size, format, highlight } = parseInput(imageQuerySchema, context.req.query())
    const highlights = highlight?.split(';').map(parseBox) ?? []
    if (highlights.length > MAX_HIGHLIGHTS) {
      const message = `"highlight" has ${highlights.length} boxes, and the limit is ${MAX_HIGHLIGHTS}.`
      throw new PinpageError('too_large', message)
    }
    const password = getPassword(context)
    return runWithDeadline(context, async (service, deadline) => {
      // Rendering needs no features, so the manifest's fingerprint is irrelevant. Opening the file checks the password.
      const manifest =
        (await readManifest(id, service.engine)) ??
        (await requireReadyDocument(id, password, service, deadline)).manifest
      const options = { longestEdge: size, format, highlights }
      const image = await renderPage([{ manifest, password }], page, service.engine, options)
      return context.body(image as Uint8Array<ArrayBuffer>, 200, {
        'content-type': `image/${format}`,
        'cache-control': manifest.locked ? 'no-store' : 'private, max-age=600',
        vary: 'authorization',
      })
    })
  })
}

export function createPageTextRoutes(admit: Admit): App {
  return new Hono<AppEnv>().get('/v1/documents/:id/pages/:page/text', admit(), (context) => {
    const page = parsePageNumber(context.req.param('page'))
    return runWithDeadline(context, async (service, deadline) => {
      const document = await requireReadyDocument(context.req.param('id'), getPassword(context), service, deadline)
      return context.json(await loadPageText(document, page, service.engine))
    })
  })
}

function parsePageNumber(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text)
  throw new PinpageError('invalid_request', `page must be a positive integer, received "${text.slice(0, 20)}".`)
}

/** In a header, since URLs are logged. Percent-encoded, since a header is limited to Latin-1. */
export function getPassword(context: RequestContext): string | undefined {
  const header = context.req.header(PASSWORD_HEADER)
  return header && (attempt(() => decodeURIComponent(header))[1] ?? header)
}

function parseBox(text: string): Box {
  const [left, top, width, height] = text.split(',').map(Number) as [number, number, number, number]
  return { left, top, width, height }
}
