// Mode `paper`: the two published designs in sequence, without retrieval or the readers.

import { meanBy } from 'es-toolkit'
import type { Answer } from '../answer.ts'
import type { AskContext } from '../ask/context.ts'
import { createCitation } from '../ask/decision/citation.ts'
import { createAnswer, createRefusal } from '../ask/decision/create-answer.ts'
import { includeSign } from '../ask/decision/include-sign.ts'
import type { DocumentSet } from '../ask/document-set.ts'
import { parseQuery } from '../ask/query/parse-query.ts'
import { alignText } from '../ask/readers/align-text.ts'
import { getPageVectors } from '../ask/retrieval/page-vectors.ts'
import { PAGE_VECTOR_WIDTH } from '../ports/encoders.ts'
import { checkQuestion } from '../text/question.ts'
import { compactText } from '../text/terms.ts'

// Pix2Struct scales a page down to about half a megapixel.
const IMAGE_EDGE = 1536
const UNANSWERABLE_THRESHOLD = 0.5
const MAX_PAGES = 10

/** Pix2Struct's scorer scores every page, its decoder reads the best, and the published fusion head may refuse. */
export async function askAsPublished(context: AskContext & { question: string }): Promise<Answer> {
  const { documents, engine, signal } = context
  const { encoders, heads, settings } = engine
  const question = checkQuestion(context.question)
  const pages = (await rankPages(question, context)).slice(0, MAX_PAGES)
  if (pages.length === 0) return createRefusal(documents, { confidence: UNANSWERABLE_THRESHOLD, pages, citations: [] })

  const image = await renderPageImage(documents, pages[0]!)
  const features = await encoders.encodePage({ reader: 'pix2struct', image }, { signal })
  const reading = await encoders.readPage({ reader: 'pix2struct', features, question }, { signal })
  const query = await parseQuery(context)
  const absent = await heads.unanswerable({ question: query.vector, page: await getMeanPageVector(context) })
  const text = reading.text.trim()
  const confidence = (1 - absent) * Math.exp(reading.meanLogProbability)
  if (absent >= UNANSWERABLE_THRESHOLD || confidence < settings.threshold || !compactText(text)) {
    return createRefusal(documents, { confidence: absent, pages, citations: [] })
  }
  const page = await documents.loadPage(pages[0]!)
  const answer = { kind: 'span', text, page, span: alignText(text, page, query)?.span } as const
  return createAnswer(documents, includeSign(answer), { confidence, pages, citations: [createCitation(answer)] })
}

/** A page as Pix2Struct receives it. */
export function renderPageImage(documents: DocumentSet, pageNumber: number): Promise<Uint8Array> {
  return documents.renderPage(pageNumber, { longestEdge: IMAGE_EDGE, format: 'jpeg', upright: true })
}

/** The published fusion head's representation of a document. */
export async function getMeanPageVector(context: AskContext): Promise<Float32Array> {
  const vectors = await getPageVectors(context)
  const pages = listReadablePages(context.documents)
  return new Float32Array(PAGE_VECTOR_WIDTH).map((_, index) => meanBy(pages, (page) => vectors[page - 1]![index]!))
}

export function listReadablePages({ selectedPages, getPageSummary }: DocumentSet): number[] {
  return selectedPages.filter((page) => !getPageSummary(page).unreadable)
}

/** Best first. Only one page image is in memory at a time. */
async function rankPages(question: string, { documents, engine, signal }: AskContext): Promise<number[]> {
  const pages = listReadablePages(documents)
  const scores = new Map<number, number>()
  for (const page of pages) {
    signal?.throwIfAborted()
    const image = await renderPageImage(documents, page)
    scores.set(page, await engine.encoders.scorePage({ question, image }, { signal }))
    engine.onProgress?.({ task: 'Scoring pages', done: scores.size, total: pages.length, unit: 'pages' })
  }
  return pages.sort((a, b) => scores.get(b)! - scores.get(a)!)
}
