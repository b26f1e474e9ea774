import type { MiddlewareHandler } from 'hono'
import { matchedRoutes } from 'hono/route'
import { PinpageError } from '../core/errors.ts'
import type { AppEnv } from './context.ts'
import { OPERATIONS } from './openapi/operations.ts'

const MAX_LISTED_LENGTH = 200

const NAMES_BY_ROUTE = new Map(
  OPERATIONS.map(({ method, path, parameters }) => [
    `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ':$1')}`,
    Object.keys(parameters?.query?.shape ?? {}),
  ]),
)

/** Rejects a query parameter that is repeated, or that the route's OpenAPI operation doesn't declare. */
export const checkQueryParameters: MiddlewareHandler<AppEnv> = (context, next) => {
  const declared = matchedRoutes(context)
    .map(({ method, path }) => NAMES_BY_ROUTE.get(`${method} ${path}`))
    .find((names) => names !== undefined)
  if (!declared) return next()
  const received = Object.entries(context.req.queries())
  const unknown = received.map(([name]) => name).filter((name) => !declared.includes(name))
  if (unknown.length > 0) {
    const noun = unknown.length === 1 ? 'parameter' : 'parameters'
    const message = `Unknown query ${noun} ${formatNames(unknown)}. This route takes ${formatNames(declared) || 'none'}.`
    throw new PinpageError('invalid_request', message)
  }
  const repeated = received.find(([, values]) => values!.length > 1)
  if (repeated) throw new PinpageError('invalid_request', `The query has more than one "${repeated[0]}".`)
  return next()
}

function formatNames(names: string[]): string {
  return names
    .map((name) => JSON.stringify(name))
    .join(', ')
    .slice(0, MAX_LISTED_LENGTH)
}
