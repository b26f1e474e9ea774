import { isEqual } from 'es-toolkit'
import { z } from 'zod'
import { PinpageError } from '../core/errors.ts'
import type { CallOptions } from '../core/ports/encoders.ts'
import { decodePayload, encodePayload, validateValue } from './payload.ts'

/** Sends a request payload and returns the response payload, or throws the server's error. */
export type Transport = (request: Uint8Array, options?: CallOptions) => Promise<Uint8Array>

/** The schemas of a service's metadata (`facts`), and of each method's input and result. */
export type Protocol = { facts: z.ZodType; methods: Record<string, { input: z.ZodType; result: z.ZodType }> }

type MethodName<P extends Protocol> = keyof P['methods'] & string
type MethodInput<P extends Protocol, M extends MethodName<P>> = z.infer<P['methods'][M]['input']>
type MethodResult<P extends Protocol, M extends MethodName<P>> = z.infer<P['methods'][M]['result']>

/** The server implements this type, and `createClient` returns a proxy of it. */
export type Service<P extends Protocol> = { describe(options?: CallOptions): Promise<z.infer<P['facts']>> } & {
  [M in MethodName<P>]: (input: MethodInput<P, M>, options?: CallOptions) => Promise<MethodResult<P, M>>
}

export type Call = { method: string; input?: unknown }

export const bytesSchema = z.custom<Uint8Array>((value) => value instanceof Uint8Array, 'Expected bytes')
export const floatsSchema = z.custom<Float32Array>((value) => value instanceof Float32Array, 'Expected a float32 array')

/** Checks the length first, so that an oversized list isn't validated item by item. */
export function createListSchema<Item>(item: z.ZodType<Item>, maxLength: number): z.ZodType<Item[]> {
  const isWithinLimit = (value: unknown): boolean => Array.isArray(value) && value.length <= maxLength
  return z
    .custom<Item[]>(isWithinLimit, `Expected a list of at most ${maxLength}`)
    .pipe(z.array(item) as z.ZodType<Item[], Item[]>)
}

const FACTS_TTL_MS = 300_000

export function createClient<P extends Protocol>(protocol: P, transport: Transport): Service<P> {
  let cached: { facts: Promise<unknown>; expiresAt: number } | undefined

  async function sendCall(
    call: Call,
    result: z.ZodType,
    options?: CallOptions,
  ): Promise<{ facts: unknown; result?: unknown }> {
    const reply = await transport(encodePayload(call), options)
    try {
      return decodePayload(reply, z.object({ facts: protocol.facts, result }))
    } catch (cause) {
      // The request was valid, so this is not a client error.
      throw new PinpageError('internal', `The reply can't be read. ${(cause as Error).message}`, { cause })
    }
  }

  // All callers share one request, so no caller's signal cancels it.
  function getFacts(): Promise<unknown> {
    if (cached && Date.now() < cached.expiresAt) return cached.facts
    const facts = sendCall({ method: 'describe' }, z.unknown().optional()).then((reply) => reply.facts)
    cached = { facts, expiresAt: Date.now() + FACTS_TTL_MS }
    facts.catch(() => {
      cached = undefined
    })
    return facts
  }

  async function callMethod(method: string, input: unknown, options?: CallOptions): Promise<unknown> {
    const expected = cached?.facts
    const { facts, result } = await sendCall({ method, input }, protocol.methods[method]!.result, options)
    // Results are stored under the fingerprints that `describe` returned, and a deployment may have changed those.
    if (!expected || isEqual(await expected, facts)) return result
    cached = { facts: Promise.resolve(facts), expiresAt: Date.now() + FACTS_TTL_MS }
    throw new PinpageError('busy', 'The deployment has just changed. Try again.')
  }

  const methods = Object.keys(protocol.methods).map((method) => [
    method,
    (input: unknown, options?: CallOptions) => runAbortable(() => callMethod(method, input, options), options),
  ])
  return { describe: (options?: CallOptions) => runAbortable(getFacts, options), ...Object.fromEntries(methods) }
}

/** Rejects with `signal.reason` as soon as `signal` is aborted, whichever error the transport reports afterwards. */
async function runAbortable<Result>(task: () => Promise<Result>, { signal }: CallOptions = {}): Promise<Result> {
  signal?.throwIfAborted()
  const { promise: aborted, reject } = Promise.withResolvers<never>()
  const onAbort = (): void => reject(signal?.reason)
  signal?.addEventListener('abort', onAbort)
  try {
    return await Promise.race([aborted, task()])
  } finally {
    signal?.removeEventListener('abort', onAbort)
  }
}

export function parseCall(protocol: Protocol, request: Uint8Array): Call {
  const names = ['describe', ...Object.keys(protocol.methods)]
  const { method, input } = decodePayload(request, z.object({ method: z.enum(names), input: z.unknown().optional() }))
  return method === 'describe' ? { method } : { method, input: validateValue(input, protocol.methods[method]!.input) }
}

/** Returns the response payload. */
export async function handleCall<P extends Protocol>(
  service: Service<P>,
  { method, input }: Call,
  options?: CallOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  const methods = service as Record<string, (input: unknown, options?: CallOptions) => Promise<unknown>>
  const result = method === 'describe' ? undefined : await methods[method]!(input, options)
  return encodePayload({ facts: await service.describe(), result })
}

/** Creates the server side of a transport. */
export function createDispatcher<P extends Protocol>(protocol: P, service: Service<P>): Transport {
  return async (request, options) => handleCall(service, parseCall(protocol, request), options)
}
