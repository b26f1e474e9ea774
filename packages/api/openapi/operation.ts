import type { z } from 'zod'

type Content = Record<string, z.ZodType>

export type Operation = {
  id: string
  method: 'get' | 'post' | 'put' | 'delete'
  path: string
  summary: string
  description?: string
  /** A tenant's key by default. */
  security?: 'none' | 'events'
  parameters?: Partial<Record<'path' | 'query' | 'header', z.ZodObject>>
  body?: Content
  responses: Record<number, { description: string; content?: Content }>
}

export const json = (schema: z.ZodType): Content => ({ 'application/json': schema })
