import { QUESTION_PATTERNS } from '../../../english/questions.ts'
import type { Proposal } from '../../candidate.ts'
import { qualifyFeatureNames } from '../../features.ts'
import { type Reader, type ReaderContext, STAGE_COSTS } from '../reader.ts'

const CHECKBOX_STATE = /^\[(un)?checked\]$/

/** Proposes the state of each check box of a PDF form whose whole label the query contains. */
export const checkboxReader: Reader = {
  name: 'checkboxes',
  cost: STAGE_COSTS.derived,
  sources: ['checkbox'],
  featureNames: qualifyFeatureNames('checkbox', 'isAsked'),
  isApplicable: () => true,
  proposeCandidates: proposeCheckboxes,
}

async function proposeCheckboxes({ query, proposals }: ReaderContext): Promise<Proposal[]> {
  const features = { isAsked: Number(QUESTION_PATTERNS.checkbox.test(query.text)) }
  return proposals
    .filter((proposal) => CHECKBOX_STATE.test(proposal.text) && proposal.features['left.within'] === 1)
    .map((proposal) => ({ ...proposal, source: 'checkbox', score: proposal.features.covers!, features }))
}
