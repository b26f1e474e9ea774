import { citeCandidate } from '../../ask/decision/citation.ts'
import { includeSign } from '../../ask/decision/include-sign.ts'
import type { QuestionRunner } from '../question-runner.ts'
import type { ScalarProperty } from '../schema.ts'
import type { ExtractContext } from '../weights.ts'
import { createDistribution, type Distribution } from './distribution.ts'

/** Asks for one field as a question. */
export async function askField(
  property: ScalarProperty,
  runner: QuestionRunner,
  context: ExtractContext,
): Promise<Distribution> {
  const { candidates, absent } = await runner.askProperty(property)
  const occurrences = candidates
    .map(includeSign)
    // A string is the page's own words, so "Yes" and a computed number are not one.
    .filter(({ kind }) => property.type !== 'string' || !['yes-no', 'computed'].includes(kind))
    .map((candidate) => ({ ...candidate, cite: () => citeCandidate(candidate) }))
  return createDistribution({ occurrences, absent }, property, context)
}
