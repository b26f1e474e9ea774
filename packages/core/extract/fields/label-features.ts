import { maxBy, memoize } from 'es-toolkit'
import type { Features } from '../../ask/features.ts'
import { dot } from '../../matrix.ts'
import type { Phrase } from '../phrases.ts'
import type { ExtractContext } from '../weights.ts'
import type { FieldCandidate } from './candidates.ts'

/** Returns a function that computes what a candidate's labels imply about it, whatever the property, once for each. */
export function createLabelFeatures(
  labels: ReadonlyMap<string, Phrase>,
  { phraseEncoder }: ExtractContext,
): (candidate: FieldCandidate) => Features {
  const describeLabel = memoize((text: string) => {
    const { fitted } = labels.get(text)!
    return { familiarity: dot(fitted, fitted), tags: phraseEncoder.predictTags(fitted) }
  })
  return memoize(({ kind, labels: { inline, left, above, heading } }: FieldCandidate): Features => {
    // A label that the encoder knows, and that expects a value of this kind, is probably the value's own.
    const getFit = ({ familiarity, tags }: ReturnType<typeof describeLabel>): number => familiarity * tags[kind]
    const getBestFit = (texts: string[]): number => Math.max(0, ...texts.map(describeLabel).map(getFit))
    const own = maxBy([...inline, ...left, ...above].map(describeLabel), getFit)
    const block = [...inline, ...left, ...above, ...heading].map(describeLabel)
    const getBlockTag = (tag: 'letterhead' | 'addressee'): number =>
      Math.max(0, ...block.map(({ familiarity, tags }) => familiarity * tags[tag]))
    return {
      'inline.fit': getBestFit(inline),
      'left.fit': getBestFit(left),
      'above.fit': getBestFit(above),
      labelFit: own ? getFit(own) : 0,
      labelResult: own?.tags.result ?? 0,
      labelSummary: own?.tags.summary ?? 0,
      labelLetterhead: getBlockTag('letterhead'),
      labelAddressee: getBlockTag('addressee'),
    }
  })
}
