import { z } from 'zod'
import { resultLimitSchema, searchResultSchema } from '../core/collections/search-result.ts'
import { documentIdSchema } from '../core/storage/keys.ts'
import { collectionNameSchema } from '../service/collection-members.ts'
import { askRequestSchema } from './schemas.ts'

export const MAX_LISTED_IDS = 10_000

const documents = z
  .array(documentIdSchema)
  .max(MAX_LISTED_IDS)
  .optional()
  .describe('Restricts the collection to these ids.')
const query = z.string().describe('Words or a question.')
const limit = resultLimitSchema.optional().describe('The maximum number of results. 10 by default.')

export const collectionPathSchema = z.object({
  name: collectionNameSchema.describe('`all` is every document of the tenant.'),
})

export const collectionAskRequestSchema = askRequestSchema
  .omit({ join: true, pages: true, password: true })
  .extend({ documents })
export const collectionSearchRequestSchema = z.strictObject({ query, limit, documents })
export const documentSearchRequestSchema = z.strictObject({ query, limit, password: askRequestSchema.shape.password })
export const searchResultsSchema = z.object({ results: z.array(searchResultSchema).describe('Best first.') })

export type SearchResults = z.infer<typeof searchResultsSchema>
