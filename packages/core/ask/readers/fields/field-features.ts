import { getSpanBox, type Span } from '../../../page.ts'
import { YEAR } from '../../../values/entities.ts'
import { type Features, prefixFeatures } from '../../features.ts'
import type { Query } from '../../query/query.ts'
import { type FieldMatch, isLabel, type LabelMatch, selectBetterLabel } from './match-fields.ts'

export const LABEL_FEATURE_NAMES = 'present covers within likeness uses colon styled gap'

/** How well a field's labels match the query, and where they are relative to the value. */
export function computeFieldFeatures(match: FieldMatch): Features {
  const { page, field, left, above } = match
  const valueBox = getSpanBox(page, field.value)
  const header = field.above.at(-1)
  const computeLabelFeatures = (label: LabelMatch, span: Span | undefined, gap: number): Features => ({
    present: 1,
    covers: label.recall,
    within: label.precision,
    likeness: label.similarity,
    uses: Math.log(label.fieldCount || 1),
    colon: Number(span !== undefined && page.words[span.to - 1]!.text.endsWith(':')),
    styled: Number(span === undefined || page.words[span.from]!.bold !== page.words[field.value.from]!.bold),
    gap: Math.log1p(Math.max(0, gap) * 50),
  })
  const leftBox = field.left && getSpanBox(page, field.left)
  // A heading on an earlier page counts as one at the top of the column.
  const aboveBox = header
    ? getSpanBox(page, header)
    : field.inheritedHeader
      ? { ...valueBox, top: 0, height: 0 }
      : undefined
  return {
    score: match.score,
    covers: match.recall,
    coversWithSection: match.recallWithSection,
    byLeft: Number(selectBetterLabel(match) === left),
    adjacent: Number(field.left?.to === field.value.from),
    labelsRight: Number(isLabel(page, 'left', field.value)),
    labelsBelow: Number(isLabel(page, 'above', field.value)),
    aligned: aboveBox ? Math.exp(-100 * Math.abs(aboveBox.left - valueBox.left)) : 0,
    ...(leftBox &&
      prefixFeatures('left', computeLabelFeatures(left, field.left!, valueBox.left - leftBox.left - leftBox.width))),
    ...(aboveBox &&
      prefixFeatures('above', computeLabelFeatures(above, header, valueBox.top - aboveBox.top - aboveBox.height))),
  }
}

/** How far `match` is behind the best of `matches`, and whether its year agrees with the query's. */
export function computeRankFeatures(match: FieldMatch, matches: readonly FieldMatch[], query: Query): Features {
  const getExactness = ({ recallWithSection, left, above }: FieldMatch): number =>
    recallWithSection * Math.max(left.precision, left.text ? 0 : above.precision)
  const getGap = (measure: (other: FieldMatch) => number): number => Math.max(...matches.map(measure)) - measure(match)
  const labelYears = query.text.match(YEAR) && `${match.left.text} ${match.above.text}`.match(YEAR)
  return {
    behind: getGap(({ score }) => score),
    coversLess: getGap(({ recallWithSection }) => recallWithSection),
    lessExact: getGap(getExactness),
    year: !labelYears ? 0 : labelYears.some((year) => query.text.includes(year)) ? 1 : -1,
  }
}
