import { Hono } from 'hono'
import { sign, verify } from 'hono/jwt'
import { z } from 'zod'
import { sha256Hex } from '../../core/bytes.ts'
import { PinpageError } from '../../core/errors.ts'
import type { Store } from '../../core/ports/store.ts'
import { findKeyHashTenant, hasKeyRecords } from '../../service/api-keys.ts'
import { checkHash } from '../../service/index-jobs.ts'
import { PREFIXES } from '../../service/prefixes.ts'
import type { Presigner } from '../../service/presigner.ts'
import { type Service, scopeToTenant } from '../../service/service.ts'
import type { Admit } from '../admission.ts'
import type { App, AppEnv, RequestContext } from '../context.ts'
import { runWithDeadline } from '../deadline.ts'

const SECRET_KEY = `${PREFIXES.secrets}uploads`

const claimsSchema = z.object({ key: z.string(), size: z.int(), sha256: z.string(), keyHash: z.string().optional() })
type Claims = z.infer<typeof claimsSchema>

/** Replaces S3's presigning for a directory store: the URL contains a JWT with the upload's claims. */
export function createLocalPresigner(store: Store): Presigner {
  return async ({ expiresInSeconds, ...claims }) => {
    const exp = Math.floor(Date.now() / 1000) + expiresInSeconds
    return { url: `/v1/uploads/${await sign({ ...claims, exp }, await loadSecret(store), 'HS256')}`, headers: {} }
  }
}

export function createUploadRoutes(service: Service, admit: Admit): App {
  const { store } = service.engine
  return new Hono<AppEnv>().put('/v1/uploads/:token', async (context) => {
    context.set('service', service)
    // Verified before the body is read, so that an unauthenticated client can't make the server buffer a gigabyte.
    const claims = await runWithDeadline(context, () => verifyClaims(context.req.param('token'), store))
    // Admission counts the upload against the tenant in its key.
    context.set('service', scopeToTenant(service, claims.key.split('/')[1]!))
    if (Number(context.req.header('content-length') ?? claims.size) !== claims.size)
      throw createSizeMismatchError(claims)
    await admit({ maxBytes: claims.size, tooLargeMessage: createSizeMismatchError(claims).message, addsFile: true })(
      context,
      () => storeUpload(context, claims),
    )
    return context.body(null, 204)
  })
}

async function storeUpload(context: RequestContext, claims: Claims): Promise<void> {
  // Filled as the body arrives, so that a large file is in memory only once.
  const bytes = new Uint8Array(claims.size)
  let receivedBytes = 0
  for await (const chunk of context.req.raw.body ?? []) {
    if (receivedBytes + chunk.length > claims.size) throw createSizeMismatchError(claims)
    bytes.set(chunk, receivedBytes)
    receivedBytes += chunk.length
  }
  if (receivedBytes !== claims.size) throw createSizeMismatchError(claims)
  await checkHash(bytes, claims.sha256)
  await runWithDeadline(context, async ({ engine: { store } }) => {
    // The key may have been revoked while the body was being received.
    await checkIssuer(claims, store)
    return { version: await store.put(claims.key, bytes) }
  })
}

async function verifyClaims(token: string, store: Store): Promise<Claims> {
  const secret = await loadSecret(store)
  const { data } = claimsSchema.safeParse(await verify(token, secret, 'HS256').catch(() => undefined))
  if (data) return checkIssuer(data, store).then(() => data)
  throw new PinpageError('forbidden', "The upload URL has expired or wasn't signed by this server. Request a new one.")
}

/** A URL is valid only while the request that it was issued to would still be authorised. */
async function checkIssuer({ keyHash }: Claims, store: Store): Promise<void> {
  if (keyHash ? await findKeyHashTenant(keyHash, store) : !(await hasKeyRecords(store))) return
  const cause = keyHash ? 'with a key that has been revoked' : 'without a key, and the server now needs one'
  throw new PinpageError('forbidden', `The upload URL was requested ${cause}. Request a new one.`)
}

function createSizeMismatchError({ size }: Claims): PinpageError {
  return new PinpageError('hash_mismatch', `The upload must be ${size} bytes, the size that its URL was signed for.`)
}

/** In the store, so that a URL stays valid after a restart and on every server that shares the store. */
async function loadSecret(store: Store): Promise<string> {
  const stored = await store.get(SECRET_KEY)
  if (stored) return sha256Hex(stored.bytes)
  await store.put(SECRET_KEY, crypto.getRandomValues(new Uint8Array(32)), { ifAbsent: true })
  return loadSecret(store)
}
