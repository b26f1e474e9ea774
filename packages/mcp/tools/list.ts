import { z } from 'zod'
import { documentPageSchema } from '../provider.ts'
import { defineTool, pathSchema } from '../tool.ts'

export const listTool = defineTool({
  name: 'list',
  title: 'List documents',
  description: 'Lists the available documents. To find one by its content, use `search`.',
  inputSchema: z.strictObject({
    limit: z.int().min(1).max(100).default(50).describe('The maximum number of documents.'),
    cursor: pathSchema.optional().describe('The `next` of the previous call.'),
  }),
  outputSchema: documentPageSchema,
  run: async (input, provider) => ({ output: await provider.listDocuments(input) }),
})
