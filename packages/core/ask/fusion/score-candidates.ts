import type { Engine } from '../../engine.ts'
import { VECTOR_SCALE } from '../../indexing/search-index.ts'
import { createMatrix, type Matrix } from '../../matrix.ts'
import { overlaps } from '../../page.ts'
import { PAGE_VECTOR_WIDTH, TEXT_VECTOR_WIDTH } from '../../ports/encoders.ts'
import type { FusionInput } from '../../ports/heads.ts'
import type { Candidate, Proposal, ScoredCandidate } from '../candidate.ts'
import type { Retrieval } from '../retrieval/retrieve-passages.ts'
import { computeCandidateFeatures, type FeatureContext } from './candidate-features.ts'
import { createFeatureMatrix, type FeatureSchema } from './feature-schema.ts'
import { mergeProposals } from './merge-proposals.ts'

/** `input` has a row for each of the `candidates`. */
export type FusionBatch = { candidates: Candidate[]; input: FusionInput }

export type FusionResult = {
  /** Best first. */
  candidates: readonly ScoredCandidate[]
  /** The probability that the documents contain no answer. */
  absent: number
  /** The probability that they contain an answer, but no candidate is correct. */
  missed: number
}

/** Without candidates there is no evidence either way, as for a photograph with no text. */
export const EMPTY_FUSION: FusionResult = { candidates: [], absent: 0.5, missed: 0.5 }

/** The probability that the likelier of the best candidate and "no answer" is wrong: the most that a reader can gain. */
export function getErrorProbability({ candidates: [best], absent }: FusionResult): number {
  return 1 - Math.max(best?.probability ?? 0, absent)
}

/** Merges `proposals` into candidates and computes their features. Undefined if there is no candidate. */
export function createFusionBatch(
  proposals: readonly Proposal[],
  schema: FeatureSchema,
  context: FeatureContext,
): FusionBatch | undefined {
  const { query, retrieval } = context
  const candidates = mergeProposals(proposals)
  if (candidates.length === 0) return undefined
  const input: FusionInput = {
    set: retrieval.pageEmbeddings ? 'sight' : 'text',
    question: query.vector,
    pages: getContextVectors(candidates, retrieval),
    evidence: createFeatureMatrix(computeCandidateFeatures(candidates, schema, context), schema),
    names: schema.names,
  }
  return { candidates, input }
}

export async function scoreCandidates({ candidates, input }: FusionBatch, { heads }: Engine): Promise<FusionResult> {
  const output = await heads.fuse(input)
  const scored = candidates.map((candidate, index) => ({ ...candidate, probability: output.candidates[index]! }))
  return {
    candidates: scored.sort((a, b) => b.probability - a.probability),
    absent: output.absent,
    missed: output.missed,
  }
}

/** For each candidate, SigLIP's vector of its page if there is one, otherwise MiniLM's vector of its passage. */
function getContextVectors(candidates: readonly Candidate[], { pageEmbeddings, passages }: Retrieval): Matrix {
  const rows = candidates.map(({ page, span }) => {
    if (pageEmbeddings) return pageEmbeddings.vectors[page.number - 1]!
    const pagePassages = passages.filter((passage) => passage.page === page.number)
    const passage = pagePassages.find((other) => span && overlaps(other, span)) ?? pagePassages[0]
    return Float32Array.from(passage?.vector ?? [], (value) => value / VECTOR_SCALE)
  })
  return createMatrix(rows, pageEmbeddings ? PAGE_VECTOR_WIDTH : TEXT_VECTOR_WIDTH)
}
