import type { Mode } from '../../modes.ts'
import type { NumberedPage } from '../../page.ts'
import type { Proposal } from '../candidate.ts'
import type { AskContext } from '../context.ts'
import type { FusionResult } from '../fusion/score-candidates.ts'
import type { Query } from '../query/query.ts'
import type { Retrieval } from '../retrieval/retrieve-passages.ts'

export type ReaderContext = AskContext & {
  mode: Mode
  query: Query
  retrieval: Retrieval
  /** The best few pages, already loaded. They include the pages of the top passages. */
  pages: readonly NumberedPage[]
  /** The proposals of all cheaper readers. */
  proposals: readonly Proposal[]
  /** The result for those proposals. */
  fusion: FusionResult
  /** Whether the probability that `fusion` is wrong is below the reader's `cost`. */
  isConfident: boolean
  /** Adds to the answer's `warnings`. */
  onWarning?(message: string): void
}

export type Reader = {
  name: string
  /**
   * The probability of a wrong outcome from which the reader is worth its run time. Readers run in ascending order of
   * cost. Those of equal cost form a stage: they run concurrently, then fusion.
   */
  cost: number
  /** The `source` values of its proposals. The fusion head receives agreement features for each. */
  sources: readonly string[]
  /** `source.name` for each of its proposals' `features`. */
  featureNames: readonly string[]
  isApplicable(context: ReaderContext): boolean
  proposeCandidates(context: ReaderContext): Promise<Proposal[]>
}

/** Ordered by run time and by how seldom a stage corrects the earlier ones. */
export const STAGE_COSTS = {
  text: 0,
  /** Readers that derive candidates from those of the text, with no model call. */
  derived: 0.001,
  /** Before T5, as a scan's page features are stored and its OCR may be wrong. */
  scanImage: 0.11,
  /** The generative reader, for each window of context. */
  windows: [0.12, 0.45],
  imageCrop: 0.14,
  /** The image of a page whose text layer is exact. */
  digitalImage: 0.65,
}
