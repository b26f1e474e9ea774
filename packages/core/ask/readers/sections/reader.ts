import { uniq } from 'es-toolkit'
import { softmax } from '../../../matrix.ts'
import type { Proposal } from '../../candidate.ts'
import { qualifyFeatureNames } from '../../features.ts'
import { isKindPlausible } from '../../query/question-kind.ts'
import { rerankTexts } from '../../retrieval/rerank-texts.ts'
import { type Reader, type ReaderContext, STAGE_COSTS } from '../reader.ts'
import { computeLogit, EVIDENCE_FEATURE_NAMES, toScore } from '../span-evidence.ts'
import { findSections, SECTION_WEIGHTS } from './find-sections.ts'

const MAX_SECTIONS = 4
const RELEVANCE_WEIGHT = 4

/** Proposes runs of whole sentences from the top passages, if the query asks for an explanation. */
export const sectionReader: Reader = {
  name: 'sections',
  cost: STAGE_COSTS.derived,
  sources: ['section'],
  featureNames: qualifyFeatureNames(
    'section',
    EVIDENCE_FEATURE_NAMES,
    'sentenceSupport sentenceRecall recall headingRecall hasHeading sentenceShare isCut relevance relevanceGap',
  ),
  isApplicable: ({ query, retrieval }) => retrieval.passages.length > 0 && isKindPlausible(query, 'passage'),
  proposeCandidates: proposeSections,
}

async function proposeSections(context: ReaderContext): Promise<Proposal[]> {
  const { documents, retrieval } = context
  const pages = await Promise.all(uniq(retrieval.passages.map(({ page }) => page)).map(documents.loadPage))
  const sections = findSections(pages, context).slice(0, MAX_SECTIONS)
  if (sections.length === 0) return []
  const relevances = await rerankTexts(
    sections.map(({ text }) => text),
    context,
  )
  const features = sections.map((section, index) => ({
    ...section.features,
    relevance: relevances[index]! / 10,
    relevanceGap: (Math.max(...relevances) - relevances[index]!) / 10,
  }))
  const weights = { ...SECTION_WEIGHTS, relevance: RELEVANCE_WEIGHT }
  const probabilities = softmax(features.map((values) => computeLogit(values, weights)))
  return sections.map(({ page, span, text }, index) => ({
    kind: 'passage',
    source: 'section',
    page,
    span,
    text,
    score: toScore(probabilities[index]!),
    features: features[index]!,
  }))
}
