import { maxBy } from 'es-toolkit'
import { CLAUSE_NUMBER } from '../../../english/document-text.ts'
import { findClauseName } from '../../../english/questions.ts'
import { getSpanText, type NumberedPage, overlaps, type Span } from '../../../page.ts'
import { quoteSpan } from '../../../text/answer-text.ts'
import { endsSentence } from '../../../text/sentences.ts'
import { extractTerms } from '../../../text/terms.ts'
import type { Proposal } from '../../candidate.ts'
import type { DocumentSet } from '../../document-set.ts'
import { qualifyFeatureNames } from '../../features.ts'
import { measureOverlap } from '../../query/term-overlap.ts'
import { type Reader, type ReaderContext, STAGE_COSTS } from '../reader.ts'

type Clause = { page: NumberedPage; span: Span }

const MAX_PASSAGES = 5
const MAX_HEADING_WORDS = 7
const MIN_CLAUSE_WORDS = 12
const MIN_RECALL = 0.75
const SUBCLAUSE_MARKER = /^(\(\w{1,4}\)|[a-z][.)]) /

/** For "what does the termination clause say?", proposes the whole clause. */
export const clauseReader: Reader = {
  name: 'clauses',
  cost: STAGE_COSTS.text,
  sources: ['clause'],
  featureNames: qualifyFeatureNames('clause', 'headingRecall bodyRecall'),
  isApplicable: ({ query }) => findClauseName(query.text) !== undefined,
  proposeCandidates: proposeClause,
}

async function proposeClause({ documents, query, retrieval }: ReaderContext): Promise<Proposal[]> {
  const nameTerms = extractTerms(findClauseName(query.text)!)
  const nameQuery = { ...query, terms: query.terms.filter(({ text }) => nameTerms.includes(text)) }
  const matches: (Clause & { headingRecall: number; bodyRecall: number })[] = []
  for (const passage of retrieval.passages.slice(0, MAX_PASSAGES)) {
    const page = await documents.loadPage(passage.page)
    const measureRecall = (span: Span): number => measureOverlap(nameQuery, getSpanText(page.words, span)).recall
    for (const span of splitClauses(page)) {
      if (!overlaps(span, passage) || span.to - span.from < MIN_CLAUSE_WORDS) continue
      const heading = { from: span.from, to: span.from + MAX_HEADING_WORDS }
      matches.push({ page, span, headingRecall: measureRecall(heading), bodyRecall: measureRecall(span) })
    }
  }
  const best = maxBy(matches, ({ headingRecall, bodyRecall }) => 2 * headingRecall + bodyRecall)
  if (!best || best.bodyRecall < MIN_RECALL) return []
  const continuation = await findContinuation(documents, best)
  return [
    {
      kind: 'passage',
      source: 'clause',
      page: best.page,
      span: best.span,
      continuation,
      text: [best, continuation].flatMap((part) => (part ? quoteSpan(part.page, part.span) : [])).join(' '),
      score: (best.headingRecall + best.bodyRecall) / 2,
      features: { headingRecall: best.headingRecall, bodyRecall: best.bodyRecall },
    },
  ]
}

/** A page's paragraphs, each with the heading above it and its sub-clauses. */
function splitClauses({ words, lines, blocks }: NumberedPage): Span[] {
  const paragraphStarts = new Set(blocks.map(({ from }) => from))
  const clauses: (Span & { clauseNumber?: string })[] = []
  for (const line of lines) {
    const text = `${getSpanText(words, line)} `
    const clauseNumber =
      line.from === 0 || paragraphStarts.has(line.from) || endsSentence(words, line.from - 1)
        ? CLAUSE_NUMBER.exec(text)?.[0].match(/[\dIVX]+(\.\d+)*(?=\.? $)/)?.[0]
        : undefined
    const last = clauses.at(-1)
    const isSubclause =
      SUBCLAUSE_MARKER.test(text) || (last?.clauseNumber && clauseNumber?.startsWith(`${last.clauseNumber}.`))
    const followsHeading =
      last &&
      last.to - last.from <= MAX_HEADING_WORDS &&
      (last.clauseNumber !== undefined || /^\p{Lu}/u.test(words[last.from]!.text))
    const continuesLast = !clauseNumber && (followsHeading || !paragraphStarts.has(line.from))
    if (last && (isSubclause || continuesLast)) last.to = line.to
    else clauses.push({ ...line, clauseNumber })
  }
  return clauses
}

async function findContinuation(documents: DocumentSet, { page, span }: Clause): Promise<Clause | undefined> {
  // Only a page number or a footer may follow a truncated clause.
  const isTruncated = !endsSentence(page.words, span.to - 1) && page.words.length - span.to < MIN_CLAUSE_WORDS
  if (!isTruncated || !documents.selectedPages.includes(page.number + 1)) return undefined
  const nextPage = await documents.loadPage(page.number + 1)
  const rest = splitClauses(nextPage).find(({ to }) => endsSentence(nextPage.words, to - 1))
  return rest && !CLAUSE_NUMBER.test(getSpanText(nextPage.words, rest)) ? { page: nextPage, span: rest } : undefined
}
