import { maxBy } from 'es-toolkit'
import { getSpanWords, overlaps } from '../../page.ts'
import { type AnswerKey, getAnswerKey, isSameAnswer } from '../../values/answer-key.ts'
import { getEntityKind } from '../../values/entities.ts'
import type { Candidate, Location, Proposal } from '../candidate.ts'
import { isSamePassage } from '../readers/sections/extend-to-passage.ts'

const MAX_CANDIDATES = 32
// Of a printed list's items, for a generated list to count as that list.
const MIN_GENERATED_SHARE = 2 / 3
const UNCHECKED_BOX = /^(\[unchecked\]|☐)$/

/** One candidate for each distinct answer among `proposals`, in descending order of score. */
export function mergeProposals(proposals: readonly Proposal[]): Candidate[] {
  const groups: { key: AnswerKey; members: Proposal[] }[] = []
  for (const proposal of proposals) {
    const key = getAnswerKey(proposal.text)
    // A currency sign alone is an answer too.
    key.content ||= key.unit
    if (!key.content || isUncheckedOption(proposal)) continue
    const group =
      groups.find((other) => other.members[0]!.kind === proposal.kind && isSameAnswer(other.key, key)) ??
      groups.find(({ members }) => isNearDuplicate(proposal, members[0]!))
    if (!group) groups.push({ key, members: [proposal] })
    else {
      group.members.push(proposal)
      // The first unit fixes the group's, so that "500" does not join "$500" to "€500".
      group.key.unit ||= key.unit
    }
  }
  return groups
    .map(({ members }) => ({ ...maxBy(members, getCitationPriority)!, proposals: members }))
    .sort((a, b) => getMaxScore(b) - getMaxScore(a))
    .slice(0, MAX_CANDIDATES)
    .map((candidate) => ({ ...candidate, entityKind: getEntityKind(candidate.text) }))
}

/** Passages that mostly overlap are one answer, as are a generated list and the printed list that it mostly repeats. */
function isNearDuplicate(proposal: Proposal, earlier: Proposal): boolean {
  if (proposal.kind === 'passage' && earlier.kind === 'passage') return compareSpans(proposal, earlier, isSamePassage)
  if (proposal.kind !== 'list' || earlier.kind !== 'list' || proposal.source !== 'generated') return false
  const isRepeated = (item: Location): boolean => proposal.items.some((other) => compareSpans(item, other, overlaps))
  return (
    proposal.items.every((item) => earlier.items.some((other) => compareSpans(item, other, overlaps))) &&
    earlier.items.filter(isRepeated).length >= MIN_GENERATED_SHARE * earlier.items.length
  )
}

function compareSpans(a: Location, b: Location, predicate: typeof overlaps): boolean {
  return a.page.number === b.page.number && a.span !== undefined && b.span !== undefined && predicate(a.span, b.span)
}

/** An option with an empty check box is not something that the form states. */
function isUncheckedOption({ kind, page, span, text }: Proposal): boolean {
  if (!span || kind !== 'span' || UNCHECKED_BOX.test(text)) return false
  return getSpanWords(page, { ...span, from: Math.max(0, span.from - 1) }).some((word) => UNCHECKED_BOX.test(word))
}

/** A text source's span is exact, whereas the page reader's comes from aligning its output. */
function getCitationPriority({ kind, span, source, score }: Proposal): number {
  // These have the whole clause or every item, where a near duplicate may have only part.
  if (source === 'clause' || (kind === 'list' && source !== 'generated')) return 1 + score
  if (source === 'rating') return -2
  return span ? score * (source === 'look' ? 0.2 : 1) : -1
}

function getMaxScore({ proposals }: Candidate): number {
  return Math.max(...proposals.map(({ source, score }) => (source === 'look' ? 2 : score)))
}
