import type { Features } from '../../ask/features.ts'
import { dot } from '../../matrix.ts'
import { comparePhrases, getSharedFraction, type Phrase, type Similarity, type Target } from '../phrases.ts'
import type { ScalarProperty } from '../schema.ts'
import type { FieldCandidate } from './candidates.ts'

/** `best` is the similarity of the candidate's best label to the property. `features` don't depend on the property. */
type Match = { candidate: FieldCandidate; best: Similarity; features: Features }

/** Opposite roles. A property's position between each pair selects among dates and amounts that have no clear label. */
const CONTRASTS = {
  range: ['start date', 'end date'],
  deadline: ['due date', 'date'],
  base: ['subtotal', 'tax'],
} as const
// Labels whose similarities differ by less are equally good.
const SIMILARITY_TOLERANCE = 0.03

/** The features of each of `matches` that need its labels taken together, or the other matches. */
export function computeRelativeFeatures(
  matches: readonly Match[],
  target: Target<ScalarProperty>,
  getPhrase: (text: string) => Phrase,
): Features[] {
  const { phrases, tags } = target
  const getRecall = (texts: string[]): number => {
    const terms = texts.flatMap((text) => getPhrase(text).terms)
    return Math.max(...phrases.map((phrase) => getSharedFraction(phrase.terms, terms)))
  }
  const getSimilarity = (text: string): number => dot(phrases[0]!.fitted, getPhrase(text).fitted)
  const getContrast = ([first, second]: readonly [string, string]): number =>
    getSimilarity(first) - getSimilarity(second)
  const [range, deadline, base] = [
    getContrast(CONTRASTS.range),
    getContrast(CONTRASTS.deadline),
    getContrast(CONTRASTS.base),
  ]
  const rows = matches.map(({ candidate, best, features }) => {
    const { labels, kind, text } = candidate
    const rowLabel = labels.inline[0] ?? labels.left[0]
    // A table's cell is named by its row and its column together.
    const combinedLabel = rowLabel && labels.above[0] && getPhrase(`${rowLabel} ${labels.above[0]}`)
    const peers = matches.filter(
      (other) => other.candidate.kind === kind && other.best.overall > best.overall - SIMILARITY_TOLERANCE,
    )
    const repeats = matches.filter((other) => other.candidate.text === text)
    const { dateRank = 0, isLargerSummand = 0, isSmallerSummand = 0 } = features
    const { isPercentageBase = 0, isPercentagePart = 0 } = features
    return {
      combinedSimilarity: combinedLabel ? comparePhrases(target, combinedLabel).overall : 0,
      repeatSimilarity: Math.max(...repeats.map((other) => other.best.overall)),
      labelRecall: getRecall(Object.values(labels).flat()),
      contextRecall: getRecall([candidate.nearbyText]),
      valueRecall: getRecall([text]),
      isExactLabel: Number(best.recall * best.precision === 1),
      labelUniqueness: tags[kind] / new Set(peers.map((peer) => peer.candidate.text)).size,
      isFirstPeer: tags[kind] * Number(peers.every((peer) => !isBefore(peer.candidate, candidate))),
      isLastPeer: tags[kind] * Number(peers.every((peer) => !isBefore(candidate, peer.candidate))),
      rangeMatch: range * (features.rangeSide ?? 0),
      rangeRank: range * dateRank,
      deadlineRank: deadline * dateRank,
      deadlineDate: kind === 'date' ? deadline : 0,
      summandMatch: base * (isLargerSummand - isSmallerSummand),
      percentageMatch: base * (isPercentageBase - isPercentagePart),
      letterheadDomain: tags.letterhead * features.isInDomain!,
      addresseeDomain: tags.addressee * features.isInDomain!,
    }
  })
  const maxContextRecall = Math.max(0, ...rows.map(({ contextRecall }) => contextRecall))
  return rows.map((row) => ({ ...row, contextGap: maxContextRecall - row.contextRecall }))
}

function isBefore(a: FieldCandidate, b: FieldCandidate): boolean {
  return (a.page.number - b.page.number || a.span.from - b.span.from) < 0
}
