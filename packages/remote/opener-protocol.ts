import { z } from 'zod'
import { documentIdSchema, tenantSchema } from '../core/storage/keys.ts'
import type { PackedPage } from '../core/storage/packed-page.ts'
import { bytesSchema, createListSchema, type Protocol } from './calls.ts'

/** OCR takes seconds per page, and an API call's timeout is 25 seconds. */
export const MAX_PAGES_PER_CALL = 4

const file = z.object({
  tenant: tenantSchema,
  id: documentIdSchema,
  password: z.string().optional(),
  /** Only for a file that the store doesn't hold yet. */
  bytes: bytesSchema.optional(),
})

const page = z.int().positive()
const box = z.object({ left: z.number(), top: z.number(), width: z.number(), height: z.number() })

const options = z.object({
  longestEdge: z.number().positive(),
  format: z.enum(['png', 'jpeg']),
  region: box.optional(),
  highlights: z.array(box).readonly().optional(),
  upright: z.boolean().optional(),
})

export type FileReference = z.infer<typeof file>

/** Each call identifies its file, as the next may reach another machine. A null result requests the file's bytes. */
export const openerProtocol = {
  facts: z.object({ recipe: z.string() }),
  methods: {
    open: {
      input: z.object({ file }),
      result: z.object({ pageCount: z.int(), locked: z.boolean(), warnings: z.array(z.string()) }).nullable(),
    },
    readPages: {
      input: z.object({ file, pages: createListSchema(page, MAX_PAGES_PER_CALL) }),
      result: z.array(z.custom<PackedPage>()).nullable(),
    },
    render: { input: z.object({ file, page, options }), result: bytesSchema.nullable() },
  },
} satisfies Protocol
