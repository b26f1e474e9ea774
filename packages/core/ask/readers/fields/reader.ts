import { isEqual } from 'es-toolkit'
import { dedupeSpans, getSpanText, type NumberedPage, type Span } from '../../../page.ts'
import type { TextReading } from '../../../ports/encoders.ts'
import { quoteSpan, trimAnswer } from '../../../text/answer-text.ts'
import { isFootnoteMark } from '../../../text/footnote-marks.ts'
import { findEntities } from '../../../values/entities.ts'
import { type Location, locateSpan, type Proposal } from '../../candidate.ts'
import { type Features, qualifyFeatureNames } from '../../features.ts'
import type { Query } from '../../query/query.ts'
import { readWords } from '../read-words.ts'
import { type Reader, type ReaderContext, STAGE_COSTS } from '../reader.ts'
import { computeSpanFeatures, findBestSpans, SPAN_FEATURE_NAMES } from '../span-logits.ts'
import { CELL_FEATURE_NAMES } from './cell-features.ts'
import { computeFieldFeatures, computeRankFeatures, LABEL_FEATURE_NAMES } from './field-features.ts'
import { HEADING_FEATURE_NAMES } from './headings.ts'
import { computeLabelConflicts } from './label-conflict.ts'
import { type FieldMatch, getValueWords } from './match-fields.ts'
import { getStatements, type Statements } from './statements.ts'

const MAX_ENTITIES_PER_VALUE = 3

/** Passes the best-matching fields and headings to the text reader as sentences, and proposes their values. */
export const fieldReader: Reader = {
  name: 'fields',
  cost: STAGE_COSTS.text,
  sources: ['field', 'heading'],
  featureNames: [
    ...qualifyFeatureNames(
      'field',
      SPAN_FEATURE_NAMES,
      'score covers coversWithSection byLeft adjacent labelsRight labelsBelow aligned',
      'behind coversLess lessExact year questionLeft labelLeft conflict',
      'whole leading inRange rightSide hasMore takesMore dropsFirst',
    ),
    ...qualifyFeatureNames('field.left', LABEL_FEATURE_NAMES),
    ...qualifyFeatureNames('field.above', LABEL_FEATURE_NAMES),
    ...qualifyFeatureNames('cell', ...CELL_FEATURE_NAMES),
    ...qualifyFeatureNames('heading', SPAN_FEATURE_NAMES, HEADING_FEATURE_NAMES),
  ],
  isApplicable: () => true,
  proposeCandidates: readFields,
}

async function readFields(context: ReaderContext): Promise<Proposal[]> {
  const { query, engine, signal } = context
  const { words, fields, headings, matches } = await getStatements(context)
  if (words.length === 0) return []
  const names = fields.map(({ name }) => name)
  const [[reading], conflicts] = await Promise.all([
    readWords([words], { query, engine, signal }),
    computeLabelConflicts(names, query, context),
  ])
  const valueProposals = fields.flatMap((statement, index) => {
    const { match } = statement
    const features = {
      ...computeFieldFeatures(match),
      ...computeRankFeatures(match, matches, query),
      ...conflicts[index],
    }
    const proposals = proposeValueParts(statement, reading!, features, query)
    return proposals.flatMap((proposal) => [proposal, ...proposeMultilineValues(proposal, match)])
  })
  const headingProposals = headings.map(({ heading, value }) => {
    const features = computeSpanFeatures(reading!, value)
    const score = heading.score + features.share * features.overNone
    return { ...heading, score, features: { ...heading.features, ...features } }
  })
  return [...valueProposals, ...headingProposals]
}

/** Each entity in the value, the whole value, and the parts of it that the text reader selects. */
function proposeValueParts(
  { match, value }: Statements['fields'][number],
  reading: TextReading,
  fieldFeatures: Features,
  query: Query,
): Proposal[] {
  const { page, field } = match
  const hasMark =
    !field.wrapped && field.value.to - field.value.from > 1 && isFootnoteMark(page.words, field.value.to - 1)
  const length = value.to - value.from - Number(hasMark)
  const entities = findEntities(getValueWords(page, field)).slice(0, MAX_ENTITIES_PER_VALUE)
  const selectedParts = findBestSpans(reading)
    .slice(0, 2)
    .filter(({ from, to }) => from >= value.from && to <= value.to)
    .map(({ from, to }) => ({ from: from - value.from, to: to - value.from }))
    .filter(({ from, to }) =>
      entities.every((entity) => entity.to <= from || entity.from >= to || (entity.from >= from && entity.to <= to)),
    )
  const isRange = entities.length >= 2 && entities[0]!.kind === entities[1]!.kind
  return dedupeSpans([...entities, { from: 0, to: length }, ...selectedParts]).map((part) => {
    const spanFeatures = computeSpanFeatures(reading, { from: value.from + part.from, to: value.from + part.to })
    const rangeSide = isRange ? Number(part === entities[0]) - Number(part === entities[1]) : 0
    return {
      kind: 'span',
      source: 'field',
      ...locateValuePart(match, part),
      label: `${match.left.text} ${match.above.text} ${field.section ? getSpanText(page.words, field.section) : ''}`,
      score: (Math.min(1, match.score / 2.5) + 3 * spanFeatures.share * spanFeatures.overNone) / 4,
      features: {
        ...fieldFeatures,
        ...spanFeatures,
        whole: Number(part.to - part.from === length),
        hasMore: Math.log1p(field.below.length),
        leading: Number(part.from === 0),
        inRange: Math.abs(rangeSide),
        rightSide: rangeSide * query.rangeSide,
      },
    }
  })
}

/** `part` indexes the words of the value, which a wrapped table cell has in several spans. */
function locateValuePart({ page, field }: FieldMatch, part: Span): Location & { text: string } {
  let offset = 0
  const [span, ...below] = [field.value, ...(field.wrapped ?? [])].flatMap(({ from, to }) => {
    const slice = { from: Math.max(from, from + part.from - offset), to: Math.min(to, from + part.to - offset) }
    offset += to - from
    return slice.from < slice.to ? [slice] : []
  })
  if (below.length === 0) return locateSpan(page, span!)
  return { page, span, below, text: quoteLines(page, [span!, ...below]) }
}

function quoteLines(page: NumberedPage, lines: readonly Span[]): string {
  return trimAnswer(lines.map((line) => quoteSpan(page, line)).join(' '))
}

/** A whole value with the lines below it, and those lines alone, as for an address below a name. */
function proposeMultilineValues(proposal: Proposal, { field }: FieldMatch): Proposal[] {
  const { page, span, score, features } = proposal
  if (field.below.length === 0 || !isEqual(field.value, span)) return []
  return [[field.value, ...field.below], ...(field.below.length > 1 ? [field.below] : [])].map((lines, index) => ({
    ...proposal,
    span: lines[0],
    below: lines.slice(1),
    text: quoteLines(page, lines),
    score: score / 2,
    features: { ...features, takesMore: 1, dropsFirst: index },
  }))
}
