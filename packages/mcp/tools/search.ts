import { z } from 'zod'
import { DEFAULT_RESULT_LIMIT } from '../../core/collections/result-limits.ts'
import { searchDocuments } from '../../core/collections/search.ts'
import { resultLimitSchema, type SearchResult, searchResultSchema } from '../../core/collections/search-result.ts'
import { checkQuestion } from '../../core/text/question.ts'
import { truncateItems } from '../result-size.ts'
import { checkScope, defineTool, PARAMETERS } from '../tool.ts'

const outputSchema = z.object({
  results: z.array(searchResultSchema).describe('Best first.'),
  warnings: z.array(z.string()),
})

export const searchTool = defineTool({
  name: 'search',
  title: 'Search passages',
  description:
    'Returns the passages that best match a query, by keywords and by meaning, each with its file and page. ' +
    'It searches `document`, or all documents.',
  inputSchema: z.strictObject({
    query: z.string().describe('Words or a question.'),
    document: PARAMETERS.document.optional(),
    collection: PARAMETERS.collection,
    limit: resultLimitSchema.default(DEFAULT_RESULT_LIMIT).describe('The maximum number of results.'),
    password: PARAMETERS.password,
  }),
  outputSchema,
  async run(input, provider) {
    checkScope(input)
    const { engine, signal } = provider
    const [query, options] = [checkQuestion(input.query), { limit: input.limit, signal }]
    if (input.document !== undefined) {
      const document = await provider.openDocument(input.document, input.password)
      const results = await searchDocuments({ ...options, documents: [document], query, engine })
      return { output: createOutput(results, document.manifest.warnings) }
    }
    const { search, skipped } = await provider.openCollection(input.collection)
    const warning = `${skipped.length} of the files couldn't be read, such as ${skipped[0]?.file}.`
    return { output: createOutput(await search(query, options), skipped.length > 0 ? [warning] : []) }
  },
})

function createOutput(results: readonly SearchResult[], warnings: readonly string[]): z.infer<typeof outputSchema> {
  const truncated = truncateItems(results, { warnings }, 'results')
  return { results: truncated.items, warnings: [...warnings, ...truncated.warnings] }
}
