import { maxBy, memoize, sortBy, uniq } from 'es-toolkit'
import type { Features } from '../../ask/features.ts'
import { dot } from '../../matrix.ts'
import { getFunctionWordRatio } from '../../text/terms.ts'
import { TAGS } from '../phrase-encoder.ts'
import { comparePhrases, createPhrase, encodeLabels, type Phrase, type Similarity, type Target } from '../phrases.ts'
import type { ScalarProperty } from '../schema.ts'
import { toTypedValue } from '../typed-value.ts'
import { isNumericKind } from '../value-kinds.ts'
import type { ExtractContext } from '../weights.ts'
import { type FieldCandidate, LABEL_SIDES, listFieldCandidates } from './candidates.ts'
import { createDocumentFeatures } from './document-features.ts'
import { createLabelFeatures } from './label-features.ts'
import { computeRelativeFeatures } from './relative-features.ts'

/** The field head's input. `rows` has one for each candidate, then one for "absent" and one for "none of these". */
export type FieldBatch = { candidates: FieldCandidate[]; rows: Features[] }

/** What the targets of one extraction share. The functions are memoised. */
type SharedInput = {
  documentFeatures: Features
  getCandidateFeatures(candidate: FieldCandidate): Features
  getPhrase(text: string): Phrase
  /** A label's similarity to each target. */
  compareLabel(text: string): Similarity[]
}

const MAX_CANDIDATES = 48
const MIN_DENSE_LABELS = 24
const DENSE_LABELS_PER_FIELD = 4

/** The most promising candidates of each target, from its `pageNumbers`, with their features. A page is read once. */
export async function createFieldBatches(
  targets: readonly Target<ScalarProperty>[],
  pageNumbers: readonly (readonly number[])[],
  context: ExtractContext,
): Promise<FieldBatch[]> {
  const pages = await Promise.all(uniq(pageNumbers.flat()).map(context.documents.loadPage))
  const candidates = pages.flatMap(listFieldCandidates)
  const labels = await encodeLabels(
    candidates.flatMap((candidate) => Object.values(candidate.labels).flat()),
    { targets, denseCount: MIN_DENSE_LABELS + DENSE_LABELS_PER_FIELD * targets.length },
    context,
  )
  const getDocumentFeatures = createDocumentFeatures(candidates, context)
  const getLabelFeatures = createLabelFeatures(labels, context)
  const input: SharedInput = {
    documentFeatures: {
      unreadShare: 1 - pageNumbers[0]!.length / context.documents.selectedPages.length,
      prose: 2 * getFunctionWordRatio(pages.flatMap(({ words }) => words.map(({ text }) => text)).join(' ')),
      isOtherLanguage: Number(context.documents.isOtherLanguage),
      isScan: Number(pages.some(({ origin }) => origin !== 'text')),
    },
    getCandidateFeatures: memoize((candidate: FieldCandidate) => ({
      ...candidate.features,
      ...getDocumentFeatures(candidate),
      ...getLabelFeatures(candidate),
      [`kind.${candidate.kind}`]: 1,
    })),
    getPhrase: memoize((text: string) => createPhrase(text, context)),
    compareLabel: memoize((text: string) => targets.map((target) => comparePhrases(target, labels.get(text)))),
  }
  return targets.map((target, index) => {
    const ownCandidates = candidates.filter(({ page }) => pageNumbers[index]!.includes(page.number))
    return createBatch({ target, index, candidates: ownCandidates }, input, context)
  })
}

function createBatch(
  { target, index, candidates }: { target: Target<ScalarProperty>; index: number; candidates: FieldCandidate[] },
  { documentFeatures, getCandidateFeatures, getPhrase, compareLabel }: SharedInput,
  { documents }: ExtractContext,
): FieldBatch {
  const { tags, property, phrases } = target
  const getSimilarity = (text: string): Similarity => compareLabel(text)[index]!
  const matches = candidates.map((candidate) => {
    const { kind, labels, features, page } = candidate
    const sides = LABEL_SIDES.map(
      (side) => maxBy(labels[side].map(getSimilarity), ({ overall }) => overall) ?? getSimilarity(''),
    )
    const best = maxBy(sides.slice(0, 3), ({ overall }) => overall)!
    const position = (tags.letterhead + tags.addressee) * Math.max(features.order!, features.precedesAddress!)
    const prior =
      2 * best.overall +
      Math.max(sides[3]!.overall, sides[4]!.overall) +
      tags[kind] * (1 + position + Number(page.number === documents.selectedPages[0]) / 10)
    return { candidate, sides, best, prior }
  })
  const selected = sortBy(matches, [({ prior }) => -prior])
    .values()
    .filter(({ candidate: { text, page } }) => toTypedValue(text, property, documents.getConventions(page.number)))
    .take(MAX_CANDIDATES)
    .map((match) => ({ ...match, features: getCandidateFeatures(match.candidate) }))
    .toArray()
  const maxSimilarity = Math.max(0, ...selected.map(({ best }) => best.overall))
  const maxTypedSimilarity = Math.max(0, ...selected.map(({ best, candidate }) => best.overall * tags[candidate.kind]))
  const shared = {
    ...documentFeatures,
    ...Object.fromEntries(TAGS.map((tag) => [`expects.${tag}`, tags[tag]])),
    maxSimilarity,
    maxTypedSimilarity,
    isKnownPhrase: dot(phrases[0]!.fitted, phrases[0]!.fitted),
  }
  const relativeFeatures = computeRelativeFeatures(selected, target, getPhrase)
  const rows = selected.map(({ candidate: { kind, text, labels }, features, sides, best }, matchIndex) => {
    const rivals = [...labels.left, ...labels.inline, ...labels.above].flatMap(compareLabel)
    const row: Features = {
      ...shared,
      ...relativeFeatures[matchIndex],
      ...features,
      ...best,
      similarityGap: maxSimilarity - best.overall,
      // Another property matches one of the labels better.
      rivalGap: Math.max(best.overall, ...rivals.map(({ overall }) => overall)) - best.overall,
      // The value has a label of its own, which means something else.
      labelMismatch: features.labelFit! * (1 - best.fitted),
      resultMismatch: Math.abs(tags.result - features.labelResult!) * features.labelSummary!,
      roleMatch: (tags.letterhead - tags.addressee) * (features.labelLetterhead! - features.labelAddressee!),
      typedSimilarity: best.overall * tags[kind],
      kindMatch: tags[kind],
      onlyOfKind: tags[kind] * features.kindRarity!,
      firstOfKind: tags[kind] * features.isFirstOfKind!,
      numericMatch: isNumericKind(kind) ? Math.max(tags.amount, tags.number) : 0,
      // A value that resembles the property is usually its label.
      valueSimilarity: comparePhrases(target, getPhrase(text)).overall,
      letterhead: tags.letterhead * features.order! * features.isFirstPage!,
      letterheadSize: tags.letterhead * features.size!,
      letterheadCount: tags.letterhead * features.occurrences!,
      addressee: tags.addressee * features.precedesAddress! * (1 - features.order!),
      largestResult: tags.result * (features.magnitude ?? 0),
      sumResult: tags.result * (features.isSum ?? 0),
      currencyMatch: kind === 'currency' ? tags.currency : 0,
    }
    for (const [sideIndex, side] of LABEL_SIDES.entries()) {
      row[`${side}.overall`] = sides[sideIndex]!.overall
      row[`${side}.recall`] = sides[sideIndex]!.recall
    }
    return row
  })
  return {
    candidates: selected.map(({ candidate }) => candidate),
    rows: [...rows, { ...shared, isAbsent: 1 }, { ...shared, isMissed: 1 }],
  }
}
