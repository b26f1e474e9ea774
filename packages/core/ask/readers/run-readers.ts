import { sortBy } from 'es-toolkit'
import type { Proposal } from '../candidate.ts'
import { applyRatings } from '../fusion/apply-ratings.ts'
import { createFeatureSchema } from '../fusion/feature-schema.ts'
import {
  createFusionBatch,
  EMPTY_FUSION,
  type FusionBatch,
  type FusionResult,
  getErrorProbability,
  scoreCandidates,
} from '../fusion/score-candidates.ts'
import { loadTopPages } from '../retrieval/top-results.ts'
import type { Reader, ReaderContext } from './reader.ts'
import { READERS } from './registry.ts'

export type RunReadersOptions = Omit<ReaderContext, 'pages' | 'proposals' | 'fusion' | 'isConfident'> & {
  /** Replaces the test of `isApplicable`. Training uses it to run expensive readers within a budget. */
  shouldRun?(reader: Reader, context: ReaderContext): boolean | Promise<boolean>
}

export type Stage = {
  /** The readers that ran. */
  readers: Reader[]
  /** The fusion head's input. */
  batch: FusionBatch
  fusion: FusionResult
}

// A reference such as "Table 7" has a syntax, so its absence needs no reader. OCR may have misread the caption.
const MISSING_ELEMENT_FUSION: FusionResult = { candidates: [], absent: 0.9, missed: 0.1 }
const READERS_BY_COST = Map.groupBy(sortBy(READERS, ['cost']), ({ cost }) => cost)
export const FEATURE_SCHEMA = createFeatureSchema(READERS)

/** Runs the applicable readers, and returns the last fusion result. */
export async function runReaders(options: RunReadersOptions): Promise<FusionResult> {
  if (options.retrieval.isElementMissing) return MISSING_ELEMENT_FUSION
  const stages = await Array.fromAsync(runStages(options))
  return stages.at(-1)?.fusion ?? EMPTY_FUSION
}

/** Runs the applicable readers in ascending order of cost, and yields each stage that proposes something. */
export async function* runStages({ shouldRun, ...options }: RunReadersOptions): AsyncGenerator<Stage> {
  const { documents, query, retrieval, engine, signal } = options
  const pages = await loadTopPages(documents, retrieval, query)
  let proposals: Proposal[] = []
  let fusion = EMPTY_FUSION
  for (const [cost, stageReaders] of READERS_BY_COST) {
    signal?.throwIfAborted()
    const context = { ...options, pages, proposals, fusion, isConfident: getErrorProbability(fusion) < cost }
    const decisions = await Promise.all(
      stageReaders.map((reader) => shouldRun?.(reader, context) ?? reader.isApplicable(context)),
    )
    const readers = stageReaders.filter((_, index) => decisions[index])
    const stageProposals = (await Promise.all(readers.map((reader) => reader.proposeCandidates(context)))).flat()
    signal?.throwIfAborted()
    proposals = [...proposals, ...stageProposals]
    const batch = stageProposals.length > 0 && createFusionBatch(proposals, FEATURE_SCHEMA, options)
    if (!batch) continue
    fusion = applyRatings(await scoreCandidates(batch, engine))
    yield { readers, batch, fusion }
  }
}
