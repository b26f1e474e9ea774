import { maxBy, sortBy } from 'es-toolkit'
import type { Features } from '../../ask/features.ts'
import { applyHead, type Head } from '../head.ts'
import type { Distribution, Hypothesis } from './distribution.ts'

/** The pooling head's input. `rows` has one for each hypothesis, then one for "absent" and one for "none of these". */
export type PoolingBatch = { hypotheses: Hypothesis[]; rows: Features[] }

const MAX_HYPOTHESES = 6
// A value that one source lacks gets this share of that source's "none of these".
const MISSED_SHARE = 0.4
// Bounds the logits, so that neither source has a veto.
const MIN_PROBABILITY = 0.02

/** Combines the joint pass's distribution with that of `ask`. Both are calibrated, so the more certain one dominates. */
export function poolDistributions(joint: Distribution, asked: Distribution, head: Head): Distribution {
  const { hypotheses, rows } = createPoolingBatch(joint, asked)
  const probabilities = applyHead(head, rows)
  const pooled = hypotheses.map((hypothesis, index) => ({ ...hypothesis, probability: probabilities[index]! }))
  return {
    hypotheses: sortBy(pooled, [({ probability }) => -probability]),
    absent: probabilities.at(-2)!,
    missed: probabilities.at(-1)!,
  }
}

export function createPoolingBatch(joint: Distribution, asked: Distribution): PoolingBatch {
  const top = [joint, asked].flatMap(({ hypotheses }) => hypotheses.slice(0, MAX_HYPOTHESES))
  const hypotheses = Array.from(
    Map.groupBy(top, ({ key }) => key).values(),
    (group) => maxBy(group, ({ probability }) => probability)!,
  )
  const getProbability = (source: Distribution, key: string): number =>
    source.hypotheses.find((hypothesis) => hypothesis.key === key)?.probability ?? source.missed * MISSED_SHARE
  const rows: Features[] = [
    ...hypotheses.map(({ key }) => ({
      joint: toLogit(getProbability(joint, key)),
      asked: toLogit(getProbability(asked, key)),
    })),
    { isAbsent: 1, jointAbsent: toLogit(joint.absent), askedAbsent: toLogit(asked.absent) },
    { isMissed: 1, jointMissed: toLogit(joint.missed) },
  ]
  return { hypotheses, rows }
}

function toLogit(probability: number): number {
  return Math.log((probability + MIN_PROBABILITY) / (1 - probability + MIN_PROBABILITY))
}
