import type { NumberedPage, Span } from '../page.ts'
import { quoteSpan, trimAnswer } from '../text/answer-text.ts'
import { isFootnoteMark } from '../text/footnote-marks.ts'
import type { EntityKind } from '../values/entities.ts'
import type { Features } from './features.ts'

/** The page words that an answer rests on. */
export type Location = {
  page: NumberedPage
  /** Undefined if a generated answer matches none of the page's words. */
  span?: Span
  /** Further lines of the answer, which need not follow `span` in reading order. */
  below?: Span[]
}

type BaseProposal = Location & {
  /** One of the proposing reader's `sources`. */
  source: string
  text: string
  /** The value's label, if that is outside the value's line. */
  label?: string
  /** The source's uncalibrated score, from 0 to 1. */
  score: number
  /** The fusion head receives each as `source.name`. */
  features: Features
  /** Evidence about the question as a whole, never negative. Every candidate receives each maximum as `best.name`. */
  sharedFeatures?: Features
}

/** What each kind of answer has besides its text and location. */
export type CandidateAnswer =
  | { kind: 'span' }
  /** `text` is `Yes` or `No`, and the location is the evidence. */
  | { kind: 'yes-no' }
  /** `continuation` is the rest of a clause, on the next page. */
  | { kind: 'passage'; continuation?: Location }
  /** The location is the first item's. */
  | { kind: 'list'; items: (Location & { text: string })[] }
  /** The location is the first operand's. */
  | { kind: 'computed'; expression: string; operands: Location[] }

/** One source's suggestion of one answer. */
export type Proposal = BaseProposal & CandidateAnswer

/** The proposals of one answer, with the kind, location and text of the one that is best to cite. */
export type Candidate = Proposal & { proposals: Proposal[]; entityKind?: EntityKind }

export type ScoredCandidate = Candidate & { probability: number }

export function locateSpan(page: NumberedPage, { from, to }: Span): { page: NumberedPage; span: Span; text: string } {
  const span = { from, to: to - from > 1 && isFootnoteMark(page.words, to - 1) ? to - 1 : to }
  return { page, span, text: trimAnswer(quoteSpan(page, span)) }
}
