import type { ImageContent } from '@modelcontextprotocol/server'
import { z } from 'zod'
import { type DocumentSet, withDocumentSet } from '../../core/ask/document-set.ts'
import { PinpageError } from '../../core/errors.ts'
import { formatLocation } from '../../core/page-location.ts'
import { formatPageMarkdown } from '../../core/page-text/format-markdown.ts'
import { pageTextSchema } from '../../core/page-text/page-text.ts'
import { formatPageRanges } from '../../core/text/page-ranges.ts'
import { defineTool, PARAMETERS } from '../tool.ts'

// JSON escaping can double it, and the result must stay within MAX_RESULT_CHARACTERS.
const MAX_MARKDOWN_CHARACTERS = 20_000
const MAX_PAGES = 20
// In pixels. Language models scale a larger image down.
const IMAGE_EDGE = 1568

const pagesSchema = z.object({
  pages: z.array(
    pageTextSchema
      .pick({ page: true, location: true, unreadable: true })
      .extend({ markdown: z.string().optional().describe('Absent for an image.') }),
  ),
  next: z
    .object({ pages: z.string(), offset: z.int() })
    .nullable()
    .describe('The arguments that continue the request, or null if it is complete.'),
})

type Pages = z.infer<typeof pagesSchema>

export const readTool = defineTool({
  name: 'read',
  title: 'Read pages',
  description:
    'Returns pages of a document as Markdown with their tables, or one page as an image. ' +
    `A call returns up to ${MAX_PAGES} pages and ${MAX_MARKDOWN_CHARACTERS} characters; \`next\` continues it.`,
  inputSchema: z.strictObject({
    document: PARAMETERS.document,
    pages: PARAMETERS.pages,
    format: z.enum(['markdown', 'image']).default('markdown').describe('Use `image` for charts and handwriting.'),
    offset: z.int().min(0).default(0).describe("The characters to skip in the first page's Markdown."),
    password: PARAMETERS.password,
  }),
  outputSchema: z.object({
    document: z.string().describe("The SHA-256 of the file's bytes."),
    file: z.string().optional().describe('Its path or name.'),
    pageCount: z.int(),
    ...pagesSchema.shape,
    warnings: z.array(z.string()),
  }),
  async run({ document: reference, pages, format, offset, password }, provider) {
    const document = await provider.openDocument(reference, password)
    const { id, pageCount, warnings } = document.manifest
    const header = { document: id, file: document.file, pageCount, warnings }
    return withDocumentSet([document], pages, provider.engine, async (documentSet) => {
      if (format === 'markdown') return { output: { ...header, ...(await readMarkdown(documentSet, offset)) } }
      const [page, ...remaining] = documentSet.selectedPages
      const bytes = await documentSet.renderPage(page!, { longestEdge: IMAGE_EDGE, format: 'jpeg' })
      const image: ImageContent = { type: 'image', mimeType: 'image/jpeg', data: bytes.toBase64() }
      return { output: { ...header, pages: [{ page: page! }], next: createContinuation(remaining) }, image }
    })
  },
})

/** Returns whole pages. Only a page that exceeds the limit by itself is split. */
async function readMarkdown(documentSet: DocumentSet, offset: number): Promise<Pages> {
  const { selectedPages } = documentSet
  const pages: Pages['pages'] = []
  let remainingCharacters = MAX_MARKDOWN_CHARACTERS
  for (const pageNumber of selectedPages.slice(0, MAX_PAGES)) {
    const page = await documentSet.loadPage(pageNumber)
    const fullText = formatPageMarkdown(page, documentSet.getTables(pageNumber))
    const start = pages.length === 0 ? offset : 0
    if (start > fullText.length) {
      const message = `offset must be at most ${fullText.length} on page ${pageNumber}, received ${offset}.`
      throw new PinpageError('invalid_request', message)
    }
    if (pages.length > 0 && fullText.length > remainingCharacters) break
    const markdown = truncateText(fullText.slice(start), remainingCharacters)
    pages.push({ page: pageNumber, location: formatLocation(page), unreadable: page.unreadable, markdown })
    const end = start + markdown.length
    if (end < fullText.length) return { pages, next: createContinuation(selectedPages, end) }
    remainingCharacters -= markdown.length
  }
  return { pages, next: createContinuation(selectedPages.slice(pages.length)) }
}

/** Ends after a line feed if there is one, and never within a surrogate pair. */
function truncateText(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text
  const prefix = text.slice(0, text.lastIndexOf('\n', maxLength - 1) + 1 || maxLength)
  return prefix.isWellFormed() ? prefix : prefix.slice(0, -1)
}

function createContinuation(pageNumbers: readonly number[], offset = 0): Pages['next'] {
  return pageNumbers.length > 0 ? { pages: formatPageRanges(pageNumbers), offset } : null
}
