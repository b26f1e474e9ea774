import { z } from 'zod'
import { type ErrorCode, RETRYABLE_BY_CODE } from '../core/errors.ts'
import { documentIdSchema } from '../core/storage/keys.ts'

export const errorBodySchema = z.object({
  code: z.enum(Object.keys(RETRYABLE_BY_CODE) as [ErrorCode, ...ErrorCode[]]),
  message: z.string().describe('One line that names the cause.'),
  retryable: z.boolean().describe('Whether the same call may succeed later.'),
})

export const documentInfoSchema = z.object({
  id: documentIdSchema.describe("The SHA-256 of the file's bytes."),
  status: z.enum(['indexing', 'ready', 'failed']),
  name: z.string().optional(),
  createdAt: z.iso.datetime().describe('When indexing finished or, until then, when it began.'),
  pageCount: z.int().optional().describe('Known once the file has been opened.'),
  progress: z.object({ done: z.int(), total: z.int() }).describe('In pages. Both are 0 until the file is opened.'),
  locked: z.boolean().describe('Whether questions and page images need its password.'),
  warnings: z.array(z.string()),
  error: errorBodySchema.optional().describe('Why it failed.'),
})

export type DocumentInfo = z.infer<typeof documentInfoSchema>
