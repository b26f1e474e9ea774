import type { ImageContent } from '@modelcontextprotocol/server'
import { z } from 'zod'
import { PinpageError } from '../core/errors.ts'
import type { DocumentProvider } from './provider.ts'

export type Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> = {
  name: string
  title: string
  description: string
  inputSchema: Input
  outputSchema: Output
  run(input: z.infer<Input>, provider: DocumentProvider): Promise<{ output: z.infer<Output>; image?: ImageContent }>
}

/** Infers the types of `run` from the schemas. */
export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject>(
  tool: Tool<Input, Output>,
): Tool<Input, Output> {
  return tool
}

const MAX_PATH_LENGTH = 4096

export const pathSchema = z.string().min(1).max(MAX_PATH_LENGTH)

export const PARAMETERS = {
  document: pathSchema.describe('A path, a name or an id, as `list`, `search` and `ask` return them.'),
  collection: pathSchema
    .optional()
    .describe("Without `document`: a subdirectory, or on a server a collection's name. All documents by default."),
  pages: z.string().max(10_000).optional().describe('Pages of `document`, such as "1-3,7". All by default.'),
  password: z.string().max(1000).optional().describe('For a locked PDF. It is never stored.'),
}

type Scope = { document?: string; collection?: string; pages?: string; password?: string }

/** Rejects the parameters that would be ignored. */
export function checkScope(scope: Scope): void {
  const hasDocument = scope.document !== undefined
  const names = hasDocument ? (['collection'] as const) : (['pages', 'password'] as const)
  const name = names.find((key) => scope[key] !== undefined)
  if (!name) return
  throw new PinpageError('invalid_request', `${name} is not valid ${hasDocument ? 'with' : 'without'} document.`)
}
