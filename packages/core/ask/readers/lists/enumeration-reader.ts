import type { Proposal } from '../../candidate.ts'
import { qualifyFeatureNames } from '../../features.ts'
import { isKindPlausible } from '../../query/question-kind.ts'
import { type Reader, type ReaderContext, STAGE_COSTS } from '../reader.ts'
import { EVIDENCE_FEATURE_NAMES, toScore } from '../span-evidence.ts'
import { COMPARISON_FEATURE_NAMES } from './compare-lists.ts'
import { LIST_STRUCTURES } from './page-list.ts'
import { rankLists } from './rank-lists.ts'
import { findRequestedYears } from './table-lists.ts'

/** Proposes the lists that the best pages print: bullets, table columns, runs of lines and enumerations in sentences. */
export const enumerationReader: Reader = {
  name: 'enumerations',
  cost: STAGE_COSTS.derived,
  sources: ['enumeration'],
  featureNames: qualifyFeatureNames(
    'enumeration',
    ...LIST_STRUCTURES,
    EVIDENCE_FEATURE_NAMES,
    'labelRecall labelPrecision contextRecall recall itemRecall labelEndsInColon labelSimilarity itemSimilarity',
    'itemCount isPair itemLength lengthDeviation entityShare typeProbability isPartial',
    'contextSimilarity keyLabelSimilarity keyItemSimilarity',
    ...COMPARISON_FEATURE_NAMES,
  ),
  isApplicable: ({ query }) => isKindPlausible(query, 'list') && !findRequestedYears(query),
  proposeCandidates: proposeEnumerations,
}

async function proposeEnumerations(context: ReaderContext): Promise<Proposal[]> {
  return (await rankLists(context)).map(({ items, text, label, features, probability }) => ({
    kind: 'list',
    source: 'enumeration',
    page: items[0]!.page,
    span: items[0]!.span,
    items,
    text,
    label,
    score: toScore(probability),
    features,
  }))
}
