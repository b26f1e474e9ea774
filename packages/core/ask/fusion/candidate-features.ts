import { maxBy, meanBy, sumBy, uniq } from 'es-toolkit'
import { distance } from 'fastest-levenshtein'
import { isFunctionWord } from '../../english/lexicon.ts'
import { findPageReferences } from '../../english/questions.ts'
import { compactText, extractTerms, getFunctionWordRatio } from '../../text/terms.ts'
import { ENTITY_KINDS } from '../../values/entities.ts'
import type { Candidate, Proposal } from '../candidate.ts'
import type { DocumentSet } from '../document-set.ts'
import type { Features } from '../features.ts'
import type { Query } from '../query/query.ts'
import { getTypeProbability, QUESTION_TYPES_BY_ENTITY } from '../query/question-types.ts'
import { measureOverlap } from '../query/term-overlap.ts'
import { computeCellFeatures } from '../readers/fields/cell-features.ts'
import type { Retrieval } from '../retrieval/retrieve-passages.ts'
import type { FeatureGroups, FeatureSchema } from './feature-schema.ts'
import { computeLocationFeatures } from './location-features.ts'
import { computePremiseFeatures } from './premise-features.ts'
import { computeRelativeFeatures } from './relative-features.ts'

export type FeatureContext = { documents: DocumentSet; query: Query; retrieval: Retrieval }

/** The fusion head's features for each candidate. None is specific to a field or a kind of document. */
export function computeCandidateFeatures(
  candidates: readonly Candidate[],
  { sources }: FeatureSchema,
  { documents, query, retrieval }: FeatureContext,
): FeatureGroups[] {
  const proposals = candidates.flatMap((candidate) => candidate.proposals)
  const question = {
    ...computeQueryFeatures(query),
    ...query.kindProbabilities,
    missingElement: Number(retrieval.isElementMissing),
    otherLanguage: Number(documents.isOtherLanguage),
  }
  const best = computeMaxFeatures(proposals, retrieval)
  const topProposals = sources.flatMap((source) => findTopProposal(source, proposals) ?? [])
  const relativeFeatures = computeRelativeFeatures(candidates, query)
  const cellFeatures = computeCellFeatures(candidates, query)
  const namedPages = findPageReferences(query.text, documents.selectedPages.at(-1)!, documents.findLabelledPage)
  return candidates.map((candidate, index) => ({
    question,
    best,
    ...Object.fromEntries(topProposals.map((top) => [top.source, computeSourceFeatures(candidate, top)])),
    text: computeTextFeatures(candidate, query),
    kind: { [candidate.kind]: 1, probability: query.kindProbabilities[candidate.kind] },
    premise: computePremiseFeatures(candidate, query),
    rivals: relativeFeatures[index]!,
    cell: cellFeatures[index]!,
    reference: {
      namedPage: Number(namedPages.includes(candidate.page.number)),
      otherPage: Number(namedPages.length > 0 && !namedPages.includes(candidate.page.number)),
    },
    page: computePageFeatures(candidate, retrieval),
    ...(candidate.span && { place: computeLocationFeatures(candidate, candidate.span, query) }),
  }))
}

function computeQueryFeatures({ terms, typeProbabilities, rangeSide, comparisonDirection }: Query): Features {
  const missingTerms = terms.filter(({ isInDocuments }) => !isInDocuments)
  return {
    ...typeProbabilities,
    length: Math.log1p(terms.length),
    sided: Math.abs(rangeSide),
    compares: Math.abs(comparisonDirection),
    missingTerms: missingTerms.length / Math.max(1, terms.length),
    missingFirst: Number(terms[0]?.isInDocuments === false),
    missingName: Number(missingTerms.some(({ isName }) => isName)),
  }
}

/** Maxima over all candidates, which indicate whether any answer exists. */
function computeMaxFeatures(proposals: readonly Proposal[], { passages }: Retrieval): Features {
  const getMax = (source: string, name: string): number =>
    Math.max(
      0,
      ...proposals.filter((proposal) => proposal.source === source).map(({ features }) => features[name] ?? 0),
    )
  const shared: Features = {}
  for (const [name, value] of proposals.flatMap(({ sharedFeatures = {} }) => Object.entries(sharedFeatures)))
    shared[name] = Math.max(shared[name] ?? 0, value)
  return {
    ...shared,
    relevance: Math.max(-12, ...passages.map(({ relevance }) => relevance)) / 10,
    covers: Math.max(0, ...passages.map(({ recall }) => recall)),
    // The text reader's "no answer" is more reliable in prose than in a form or a table.
    prose: getFunctionWordRatio(passages[0]?.text ?? ''),
    passage: getMax('passage', 'overNone'),
    field: getMax('field', 'score'),
    fieldRead: getMax('field', 'overNone'),
    heading: getMax('heading', 'overNone'),
    look: getMax('look', 'mean'),
  }
}

function findTopProposal(source: string, proposals: readonly Proposal[]): Proposal | undefined {
  return maxBy(
    proposals.filter((proposal) => proposal.source === source),
    ({ score }) => score,
  )
}

/** The candidate's similarity to a source's `top` proposal, and that source's features if it proposed the candidate. */
function computeSourceFeatures(candidate: Candidate, top: Proposal): Features {
  const own = findTopProposal(top.source, candidate.proposals)
  const [a, b] = [compactText(candidate.text), compactText(top.text)]
  return {
    near: 1 - distance(a, b) / Math.max(a.length, b.length, 1),
    partOf: Number(a !== b && b.includes(a)),
    holds: Number(a !== b && a.includes(b)),
    ...(own && { ...own.features, present: 1, strength: own.score, ofBest: own.score / (top.score || 1) }),
  }
}

function computeTextFeatures({ text, entityKind }: Candidate, query: Query): Features {
  const words = text.split(' ')
  const kind = entityKind ?? 'words'
  const { recall, precision } = measureOverlap(query, text)
  const hasTypeKeyword = QUESTION_TYPES_BY_ENTITY[kind].some((type) => query.typeKeywords[type])
  return {
    ...Object.fromEntries(ENTITY_KINDS.map((name) => [name, Number(kind === name)])),
    sought: getTypeProbability(kind, query),
    said: Number(hasTypeKeyword),
    otherSaid: Number(!hasTypeKeyword && Object.values(query.typeKeywords).some(Boolean)),
    words: Math.log(words.length),
    characters: Math.log(text.length),
    digits: text.replace(/\D/g, '').length / text.length,
    capitalised: meanBy(words, (word) => Number(/^\P{L}*\p{Lu}/u.test(word))),
    symbols: text.replace(/[\p{L}\p{N}\p{Sc} .,/%-]/gu, '').length / text.length,
    looseEdge: Number(
      [words[0]!, words.at(-1)!].some((word) => isFunctionWord(word) || !/[\p{L}\d\p{Sc}%]/u.test(word)),
    ),
    // A title usually ends in the noun that the question uses for the document.
    endsInTerm: Number(extractTerms(query.text).includes(extractTerms(text).at(-1) ?? '')),
    hasColon: Number(/:( |$)/.test(text)),
    repeatsQuestion: precision,
    coversQuestion: recall,
  }
}

function computePageFeatures({ page, proposals }: Candidate, { pages, passages, pageEmbeddings }: Retrieval): Features {
  const pagePassages = passages.filter((passage) => passage.page === page.number)
  return {
    rank: 1 / (1 + pages.indexOf(page.number) || Infinity),
    chance: sumBy(pagePassages, ({ probability }) => probability),
    covers: pagePassages[0]?.pageRecall ?? 0,
    first: Number(page.number === 1),
    agreeing: Math.log(uniq(proposals.map((proposal) => proposal.page.number)).length),
    scanned: Number(page.origin === 'ocr' || page.origin === 'mixed'),
    ocrError: meanBy(page.words, ({ confidence = 1 }) => 1 - confidence) || 0,
    ...(pageEmbeddings && { sight: pageEmbeddings.similarities[page.number - 1]! * 10 }),
  }
}
