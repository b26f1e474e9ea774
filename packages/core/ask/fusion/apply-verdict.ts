import { partition, sumBy } from 'es-toolkit'
import { overlaps } from '../../page.ts'
import { compactText } from '../../text/terms.ts'
import { getAnswerKey, isSameAnswer } from '../../values/answer-key.ts'
import type { Candidate } from '../candidate.ts'
import { type FusionResult, getErrorProbability } from './score-candidates.ts'

/** The result of a reader that the fusion head isn't fitted on. */
export type Verdict = {
  /** Undefined if the reader finds that there is no answer. */
  candidate?: Candidate
  /** How many times more probable this verdict is if it is correct than if it is wrong. */
  likelihoodRatio: number
}

/** An outcome of the fusion head with this probability keeps its wording, and a verdict against it is reported. */
export const CONFIDENT_PROBABILITY = 0.9
// The head has seen no evidence for an answer that its readers overlook, so its probability for one is not reliable.
const MIN_SHARE_OF_ERROR = 0.5

/** Multiplies the odds of the verdict's outcome by its likelihood ratio. The other outcomes keep their proportions. */
export function applyVerdict(fusion: FusionResult, { candidate, likelihoodRatio }: Verdict): FusionResult {
  const [agreeing, others] = partition(fusion.candidates, (other) => !!candidate && isAgreeing(candidate, other))
  // A new answer is the outcome "no candidate is correct".
  const isNew = candidate !== undefined && agreeing.length === 0
  const supported = candidate ? (isNew ? fusion.missed : sumBy(agreeing, (other) => other.probability)) : fusion.absent
  // The minimum vanishes with the ratio's evidence, so that a ratio of 1 changes no probability.
  const minPrior = MIN_SHARE_OF_ERROR * getErrorProbability(fusion) * (1 - 1 / likelihoodRatio)
  const prior = Math.min(1, Math.max(supported, minPrior))
  const probability = (likelihoodRatio * prior) / (likelihoodRatio * prior + 1 - prior)
  const scale = supported < 1 ? (1 - probability) / (1 - supported) : 0

  const candidates = others.map((other) => ({ ...other, probability: other.probability * scale }))
  if (candidate) {
    const confident = agreeing.find((other) => other.probability >= CONFIDENT_PROBABILITY)
    candidates.unshift({ ...(confident ?? candidate), probability })
  }
  return {
    candidates: candidates.sort((a, b) => b.probability - a.probability),
    absent: candidate ? fusion.absent * scale : probability,
    missed: isNew ? 0 : fusion.missed * scale,
  }
}

/** Whether both are the same answer, or one is a longer quotation of the other's words. */
export function isAgreeing(a: Candidate, b: Candidate): boolean {
  if ((a.kind === 'yes-no') !== (b.kind === 'yes-no')) return false
  if (isSameAnswer(getAnswerKey(a.text), getAnswerKey(b.text))) return true
  const isQuotation = ({ kind }: Candidate): boolean => kind === 'span' || kind === 'passage'
  if (!isQuotation(a) || !isQuotation(b) || !a.span || !b.span || a.page.number !== b.page.number) return false
  const [first, second] = [compactText(a.text), compactText(b.text)]
  return overlaps(a.span, b.span) && (first.includes(second) || second.includes(first))
}
