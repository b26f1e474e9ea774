import type { MiddlewareHandler } from 'hono'
import { sha256Hex } from '../core/bytes.ts'
import { KEYLESS_TENANT } from '../core/engine.ts'
import { PinpageError } from '../core/errors.ts'
import type { Store } from '../core/ports/store.ts'
import { findKeyTenant, hasKeyPrefix, hasKeyRecords } from '../service/api-keys.ts'
import { type Service, scopeToTenant } from '../service/service.ts'
import { raceDeadline } from '../service/waiting.ts'
import type { AppEnv, AppOptions, RequestContext } from './context.ts'
import { createRateLimit } from './rate-limit.ts'

const PROXY_HEADER = /^(forwarded|via|x-forwarded-.*|x-original-.*|.*-(client|connecting|real)-ip|x-envoy-.*|cdn-loop)$/

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[?::1\]?)$/i.test(hostname)
}

export function getBearerToken(context: RequestContext): string | undefined {
  return /^Bearer +(\S+)$/i.exec(context.req.header('authorization') ?? '')?.[1]
}

/** Undefined if the request has no pinpage key. */
export async function getKeyHash(context: RequestContext): Promise<string | undefined> {
  const credential = getCredential(context)
  return credential && hasKeyPrefix(credential) ? sha256Hex(credential) : undefined
}

/** An AWS SDK sends the key as its access key id. It needs credentials even if the server requires no key. */
function getCredential(context: RequestContext): string | undefined {
  return (
    getBearerToken(context) ?? /^AWS4-\S+ +Credential=([^/]+)\//.exec(context.req.header('authorization') ?? '')?.[1]
  )
}

/** Authenticates the request, and applies its tenant's rate limit. */
export function requireTenant(service: Service, { keyless, rateLimiter }: AppOptions): MiddlewareHandler<AppEnv> {
  const { settings, engine } = service
  const countRequest = createRateLimit(settings.requestsPerMinute, rateLimiter)
  async function authenticateAndCount(context: RequestContext): Promise<string> {
    const tenant = await authenticate(context, engine.store, keyless)
    context.set('service', scopeToTenant(service, tenant))
    await countRequest(tenant)
    return tenant
  }
  return async (context, next) => {
    const startedAt = Date.now()
    const tenant = await raceDeadline(startedAt + settings.deadlineSeconds * 1000, authenticateAndCount(context))
    if (!tenant) throw new PinpageError('store_unavailable', "The store didn't answer in time.")
    context.set('spentMs', Date.now() - startedAt)
    await next()
  }
}

async function authenticate(context: RequestContext, store: Store, keyless = false): Promise<string> {
  const credential = getCredential(context)
  if (credential && hasKeyPrefix(credential)) {
    const tenant = await findKeyTenant(credential, store)
    if (tenant) return tenant
    throw new PinpageError('unauthorized', 'The key is unknown, or has been revoked.')
  }
  if (!keyless || (await hasKeyRecords(store))) {
    const message = credential ? "That isn't a pinpage key." : 'This call needs a key, as Authorization: Bearer KEY.'
    throw new PinpageError('unauthorized', `${message} Make one with: pinpage keys create TENANT`)
  }
  const reason = getNonLocalReason(context)
  if (reason) throw new PinpageError('unauthorized', `This call needs a key, because ${reason}.`)
  return KEYLESS_TENANT
}

/** The reason why a loopback request may not be from the local user, or undefined. */
function getNonLocalReason({ req, env }: RequestContext): string | undefined {
  const { host, hostname } = new URL(req.url)
  // After DNS rebinding, another site's page reaches this server under that site's name.
  if (!isLoopback(hostname) || (req.header('host') ?? host).toLowerCase().replace(/:80$/, '') !== host) {
    return "its Host isn't a loopback address"
  }
  // By default nginx adds no header, but uses HTTP/1.0 to the upstream server.
  const version = (env as { incoming?: { httpVersion?: string } } | undefined)?.incoming?.httpVersion
  if (version === '1.0' || Object.keys(req.header()).some((name) => PROXY_HEADER.test(name))) {
    return 'it came through a proxy'
  }
  const serverOrigin = `http://${host}`
  const sameOrigin =
    (req.header('origin') ?? serverOrigin) === serverOrigin &&
    (req.header('referer') ?? `${serverOrigin}/`).startsWith(`${serverOrigin}/`) &&
    ['same-origin', 'none'].includes(req.header('sec-fetch-site') ?? 'none')
  return sameOrigin ? undefined : 'it came from another origin'
}
