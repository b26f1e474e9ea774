import { Hono, type MiddlewareHandler } from 'hono'
import { routePath } from 'hono/route'
import { PinpageError } from '../core/errors.ts'
import { checkService, type Service } from '../service/service.ts'
import { requireTenant } from './access.ts'
import { createAdmission } from './admission.ts'
import type { App, AppEnv, AppOptions, RequestContext } from './context.ts'
import { createErrorResponse } from './errors.ts'
import { checkQueryParameters } from './query-parameters.ts'
import { createAskRoutes } from './routes/ask.ts'
import { createCollectionRoutes } from './routes/collections.ts'
import { createDocumentRoutes } from './routes/documents.ts'
import { createEventRoutes } from './routes/events.ts'
import { createExtractRoutes } from './routes/extract.ts'
import { createMcpRoutes } from './routes/mcp.ts'
import { createPageRoutes, createPageTextRoutes } from './routes/pages.ts'
import { createTableRoutes } from './routes/tables.ts'
import { createLocalPresigner, createUploadRoutes } from './routes/uploads.ts'
import { createTextractRoutes } from './textract/routes.ts'

// nginx's status for a request that the client abandoned. It appears only in the log.
const CLIENT_CLOSED_REQUEST = 499

/** The API. Only `/v1`, `/mcp` and `/textract` need a key, so a page or a bot's route can be added to the result. */
export function createApp(service: Service, options: AppOptions = {}): App {
  checkService(service)
  const admit = createAdmission(service.settings, options)
  const tenant = requireTenant(service, options)
  const app = new Hono<AppEnv>({ strict: false })

  app.use(createRequestLogger(service))
  app.onError((error, context) => createErrorResponse(error, context))
  app.notFound((context) => handleUnknownRoute(app, context))

  app.get('/health', (context) => context.json({ status: 'ok' }))
  app.get('/openapi.json', async (context) =>
    context.json((await import('./openapi/document.ts')).getOpenApiDocument()),
  )
  app.get('/docs', async () => (await import('./openapi/reference.ts')).renderReferencePage())

  // These two routes authenticate with their own secrets.
  app.route('/', createEventRoutes(service, options))
  if (!options.presigner) app.route('/', createUploadRoutes(service, admit))

  app.use('/v1/documents/*', tenant, checkQueryParameters)
  app.use('/v1/collections/*', tenant, checkQueryParameters)
  app.use('/v1/ask', tenant, checkQueryParameters)
  app.use('/mcp', tenant)
  app.route('/', createDocumentRoutes(service, admit, options.presigner ?? createLocalPresigner(service.engine.store)))
  app.route('/', createAskRoutes(service, admit))
  app.route('/', createExtractRoutes(admit))
  app.route('/', createCollectionRoutes(admit))
  app.route('/', createPageRoutes(admit))
  app.route('/', createPageTextRoutes(admit))
  app.route('/', createTableRoutes(admit))
  app.route('/', createMcpRoutes(admit))
  app.route('/', createTextractRoutes(tenant, admit, service.settings.uploadMegabytes))
  return app
}

/** Assigns each request an id and logs it. The log has the route's pattern, since a path can contain a secret. */
function createRequestLogger({ log }: Service): MiddlewareHandler<AppEnv> {
  return async (context, next) => {
    const startedAt = Date.now()
    const requestId = crypto.randomUUID()
    context.set('requestId', requestId)
    const signal = createDisconnectSignal(context.req.raw)
    context.set('signal', signal)
    context.set('backgroundTasks', [])
    await next()
    context.header('x-request-id', requestId)
    context.header('x-content-type-options', 'nosniff')
    if (!context.res.headers.has('cache-control')) context.header('cache-control', 'no-store')
    const { method, path } = context.req
    if (path === '/health') return
    log({
      event: 'request',
      requestId,
      method,
      route: routePath(context, -1),
      document: /^\/v1\/documents\/([0-9a-f]{64})/.exec(path)?.[1],
      tenant: context.var.service?.engine.tenant,
      status: signal.aborted ? CLIENT_CLOSED_REQUEST : context.res.status,
      ms: Date.now() - startedAt,
      ...(!signal.aborted && context.var.errorFields),
    })
  }
}

/** Hono's Node adapter aborts with a string as the reason, and Hono's error handler accepts only an Error. */
function createDisconnectSignal({ signal }: Request): AbortSignal {
  const controller = new AbortController()
  if (signal.aborted) controller.abort()
  else signal.addEventListener('abort', () => controller.abort())
  return controller.signal
}

function handleUnknownRoute(app: App, context: RequestContext): Response {
  const allowed = ['GET', 'POST', 'PUT', 'DELETE'].filter((method) =>
    app.router.match(method, context.req.path)[0].some(([[, route]]) => route.method === method),
  )
  if (allowed.length === 0 || allowed.includes(context.req.method)) {
    return createErrorResponse(new PinpageError('not_found', 'There is no such route. /docs lists them.'), context)
  }
  context.header('allow', allowed.join(', '))
  return createErrorResponse(
    new PinpageError('invalid_request', `This route takes ${allowed.join(' or ')}.`),
    context,
    405,
  )
}
