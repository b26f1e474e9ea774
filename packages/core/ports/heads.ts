import type { Matrix } from '../matrix.ts'

/** Which set of weights runs: `sight` has SigLIP's page vectors, and `text` has MiniLM's passage vectors. */
export type HeadSet = 'text' | 'sight'

export type RankingInput = {
  set: HeadSet
  /** A row for each passage. */
  features: Matrix
  /** The column names of `features`. */
  names: readonly string[]
}

export type FusionInput = {
  set: HeadSet
  /** MiniLM's vector of the question. */
  question: Float32Array
  /** A row for each candidate answer, of which there is at least one: the vector of its page or passage. */
  pages: Matrix
  /** A row of features for each candidate answer. */
  evidence: Matrix
  /** The column names of `evidence`. */
  names: readonly string[]
}

/** Probabilities that sum to 1. */
export type FusionOutput = {
  candidates: number[]
  /** The document contains no answer. */
  absent: number
  /** The document contains an answer, but no candidate is correct. */
  missed: number
}

export type Heads = {
  /** A logit for each of `QUESTION_CLASSES`, from a question's hashed n-grams. */
  classify(ngrams: Float32Array): Promise<Float32Array>
  /** A logit for each calculation, of which there is at least one. */
  rankCalculations(input: Omit<RankingInput, 'set'>): Promise<Float32Array>
  /** A logit for each passage. */
  rank(input: RankingInput): Promise<Float32Array>
  fuse(input: FusionInput): Promise<FusionOutput>
  /** The fusion head as published: the probability that a question is unanswerable, from the mean SigLIP page vector. */
  unanswerable(input: { question: Float32Array; page: Float32Array }): Promise<number>
}
