import { z } from 'zod'
import { citationSchema } from '../answer.ts'
import { withDocumentSet } from '../ask/document-set.ts'
import type { Engine } from '../engine.ts'
import type { IndexedDocument } from '../indexing/index-document.ts'
import { getSpanText } from '../page.ts'
import { formatLocation } from '../page-location.ts'

const wordSchema = z.object({
  text: z.string(),
  box: citationSchema.shape.boxes.element,
  line: z.int().describe('The index of its line in `text`, counted from 0.'),
  confidence: z.number().optional().describe('From 0 to 1, for a word that OCR read.'),
})

export const pageTextSchema = z.object({
  page: citationSchema.shape.page,
  width: z.number().describe('As displayed: in pixels for an image, and otherwise in points.'),
  height: z.number(),
  location: z.string().optional().describe('The attachment, sheet or slide in the original file.'),
  unreadable: z.string().optional().describe("Why the page couldn't be read. Such a page has no words."),
  text: z.string().describe('The lines in reading order, separated by line feeds.'),
  words: z.array(wordSchema).describe('In reading order.'),
})

export type PageText = z.infer<typeof pageTextSchema>

export async function loadPageText(document: IndexedDocument, pageNumber: number, engine: Engine): Promise<PageText> {
  const page = await withDocumentSet([document], undefined, engine, (documentSet) => documentSet.loadPage(pageNumber))
  const { width, height, unreadable, lines, words } = page
  return {
    page: pageNumber,
    width,
    height,
    location: formatLocation(page),
    unreadable,
    text: lines.map((line) => getSpanText(words, line)).join('\n'),
    words: lines.flatMap(({ from, to }, line) =>
      words.slice(from, to).map(({ text, box, confidence }) => ({ text, box, line, confidence })),
    ),
  }
}
