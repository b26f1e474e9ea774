import { chunk, mean, round, uniq } from 'es-toolkit'
import pLimit from 'p-limit'
import type { Answer } from '../answer.ts'
import { createCitation } from '../ask/decision/citation.ts'
import { withDocumentSet } from '../ask/document-set.ts'
import { COMPUTED_CONDITION, MENTION_WORD } from '../english/collection-questions.ts'
import type { Passage } from '../indexing/passages.ts'
import { findOccurrences } from '../indexing/postings.ts'
import type { Word } from '../page.ts'
import { endsSentence } from '../text/sentences.ts'
import { addSource, createCollectionRefusal } from './collection-answer.ts'
import { type CandidateDocument, type CollectionContext, findCandidates } from './find-candidates.ts'
import { extractWordTerms } from './index-terms.ts'
import { ignoreLostDocument } from './lost-document.ts'
import { containsReference, findReferencePassages } from './match-references.ts'
import type { CollectionQuery } from './parse-collection-query.ts'
import { READ_CONCURRENCY } from './update-index.ts'

/** A document's best sentence, and the fraction of the condition's terms that it contains. */
type Evidence = { document: CandidateDocument; sentence: Passage; coverage: number }

export const MAX_LISTED_DOCUMENTS = 100
const RERANK_BATCH_SIZE = 25
const MIN_COVERAGE = 0.5
const MAX_SCANNED_PASSAGES = 8
// A sentence's logit is the reranker's, plus this weight times its coverage, plus the bias. It matches above 0.
const COVERAGE_WEIGHT = 7
const LOGIT_BIAS = -3.5
const LOGIT_TEMPERATURE = 3
// These confidences are set, not fitted.
const CONFIDENCES = { mention: 0.9, noMatch: 0.6, computedCondition: 0.9, max: 0.95 }

/** Answers a question that asks for documents, with one match for each document that has a sentence saying so. */
export async function listMatches(query: CollectionQuery, context: CollectionContext): Promise<Answer> {
  const { condition = '', required } = query
  if (COMPUTED_CONDITION.test(condition))
    return createCollectionRefusal('needs_reasoning', CONFIDENCES.computedCondition)
  const referenceTerms = required.flatMap(({ text }) => extractWordTerms(text))
  const terms = uniq(extractWordTerms(condition.replace(MENTION_WORD, ''))).filter((it) => !referenceTerms.includes(it))
  const { documents, isTruncated } = await findCandidates(query, MAX_LISTED_DOCUMENTS, context)
  const evidence = documents.flatMap((document) => findEvidence(document, query, terms) ?? [])
  const confidences = terms.length > 0 ? await scoreEvidence(evidence, query, context) : []
  const accepted = evidence
    .map((item, index) => ({ ...item, confidence: confidences[index] ?? CONFIDENCES.mention }))
    .filter(({ confidence }) => confidence > 0.5)
    .sort((a, b) => b.confidence - a.confidence)
  const loaded = await pLimit(READ_CONCURRENCY).map(accepted, (item) =>
    ignoreLostDocument(() => createMatch(item, context)),
  )
  const matches = loaded.filter((match) => match !== undefined)
  const warnings = isTruncated ? [`Only the ${MAX_LISTED_DOCUMENTS} likeliest documents were checked.`] : []
  if (matches.length === 0) return createCollectionRefusal('not_found', CONFIDENCES.noMatch, warnings)
  const items = matches.map(({ file, document }) => file ?? document)
  const confidence = round(mean(matches.map((match) => match.confidence)), 3)
  return { ...matches[0]!, kind: 'list', answer: items.join(', '), items, confidence, warnings, matches }
}

function findEvidence(
  document: CandidateDocument,
  { required }: CollectionQuery,
  terms: string[],
): Evidence | undefined {
  const referencePassages = required.map((reference) => findReferencePassages(reference, document.index))
  if (referencePassages.some((passages) => passages.length === 0)) return undefined
  const passages = required.length > 0 ? uniq(referencePassages.flat()) : findTermPassages(document, terms)
  const [best] = passages
    .flatMap(splitSentences)
    .filter(({ text }) => required.length === 0 || required.some((reference) => containsReference(text, reference)))
    .map((sentence) => {
      const sentenceTerms = new Set(extractWordTerms(sentence.text))
      const coverage = terms.length > 0 ? terms.filter((term) => sentenceTerms.has(term)).length / terms.length : 1
      return { document, sentence, coverage }
    })
    .sort((a, b) => b.coverage - a.coverage)
  return best && best.coverage >= MIN_COVERAGE ? best : undefined
}

/** The passages with the most of `terms`. With no terms, every document matches by its first passage. */
function findTermPassages({ index }: CandidateDocument, terms: readonly string[]): Passage[] {
  if (terms.length === 0) return index.passages.slice(0, 1)
  const counts = new Map<number, number>()
  for (const term of terms) {
    for (const passage of findOccurrences(index.postings, term).passages)
      counts.set(passage, (counts.get(passage) ?? 0) + 1)
  }
  const ranked = [...counts].sort(([, a], [, b]) => b - a)
  return ranked.slice(0, MAX_SCANNED_PASSAGES).map(([passage]) => index.passages[passage]!)
}

function splitSentences(passage: Passage): Passage[] {
  const texts = passage.text.split(' ')
  // A word that contains a space would shift the spans.
  if (texts.length !== passage.to - passage.from) return [passage]
  const words = texts.map((text) => ({ text }) as Word)
  const ends = words.flatMap((_, index) =>
    index === words.length - 1 || endsSentence(words, index) ? [index + 1] : [],
  )
  return ends.map((end, index) => {
    const start = ends[index - 1] ?? 0
    return { ...passage, from: passage.from + start, to: passage.from + end, text: texts.slice(start, end).join(' ') }
  })
}

async function scoreEvidence(
  evidence: readonly Evidence[],
  { text, condition = text }: CollectionQuery,
  { engine, signal }: CollectionContext,
): Promise<number[]> {
  const confidences: number[] = []
  for (const batch of chunk(evidence, RERANK_BATCH_SIZE)) {
    const texts = batch.map(({ sentence }) => sentence.text)
    // Depending on the wording, the reranker recognises a match from the whole question or from its condition alone.
    const logits = await Promise.all(
      [text, condition].map((question) => engine.encoders.rerank({ question, texts }, { signal })),
    )
    for (const [index, { coverage }] of batch.entries()) {
      const logit = Math.max(...logits.map((values) => values[index]!)) + COVERAGE_WEIGHT * coverage + LOGIT_BIAS
      confidences.push(Math.min(CONFIDENCES.max, 1 / (1 + Math.exp(-logit / LOGIT_TEMPERATURE))))
    }
  }
  return confidences
}

function createMatch(
  { document, sentence, confidence }: Evidence & { confidence: number },
  { engine }: CollectionContext,
): Promise<Answer> {
  return withDocumentSet([document], undefined, engine, async ({ loadPage }) => {
    const citation = createCitation({ page: await loadPage(sentence.page), span: sentence })
    const match: Answer = {
      answered: true,
      answer: sentence.text,
      kind: 'passage',
      reason: null,
      confidence: round(confidence, 3),
      pages: [sentence.page],
      citations: [citation],
      alternatives: [],
      document: document.manifest.id,
      warnings: document.manifest.warnings,
    }
    return addSource(match, document)
  })
}
