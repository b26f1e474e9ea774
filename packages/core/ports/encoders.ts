import type { Matrix } from '../matrix.ts'

export const PAGE_READERS = ['smolvlm', 'pix2struct'] as const
export type PageReaderName = (typeof PAGE_READERS)[number]

export const TEXT_VECTOR_WIDTH = 384
export const PAGE_VECTOR_WIDTH = 1152

export type EncoderInfo = {
  device: 'cpu' | 'gpu'
  /** The fingerprint of each model whose output is stored. It identifies the revision, precision and settings. */
  recipes: Record<'minilm' | 'multilingual' | 'siglip' | PageReaderName, string>
}

/** The text reader's logits for one passage. */
export type TextReading = {
  /** For each word, the maximum start logit and the maximum end logit of its tokens. */
  starts: Float32Array
  ends: Float32Array
  /** The sum of the start and end logits for "no answer here". */
  none: number
}

/** The T5 reader's outputs for one question and context. */
export type GeneratedAnswer = {
  /** For each word, the start logit of its first token and the end logit of its last; -1e4 if the word didn't fit. */
  starts: Float32Array
  ends: Float32Array
  /** The sum of the start and end logits of the end token, which mean "no answer here". */
  none: number
  /** The probability that the decoder starts to say "unanswerable". */
  unanswerable: number
  /** The probability of "yes", given that the decoder says "yes" or "no". */
  yes: number
  /** The answer, given that there is one. Empty, with log-probabilities of 0, if `unanswerable` is above 0.98. */
  text: string
  /** The sum and the minimum over the generated tokens, including the end token. */
  logProbability: number
  minLogProbability: number
}

export type PageReading = {
  text: string
  /** The log-probability of the text and its end token. */
  logProbability: number
  /** The same log-probability for each of `options`. */
  ratings: number[]
  /** The mean and the minimum of the log-probabilities of the text's tokens. */
  meanLogProbability: number
  leastLogProbability: number
}

export type CallOptions = {
  /** Aborting rejects the call with `signal.reason`. Queued work is dropped, and running work stops at its next step. */
  signal?: AbortSignal
}

/**
 * The large models. Each method takes and returns one serialisable value, so that it can be called remotely.
 * Images are PNG or JPEG. A model is fetched and loaded when it is first needed.
 */
export type Encoders = {
  /** Loads no model. */
  describe(options?: CallOptions): Promise<EncoderInfo>
  /** A hint that the text models are about to be needed. */
  expectQuestion?(): void
  /** MiniLM's embeddings, normalised to unit length. */
  embedTexts(input: { texts: string[] }, options?: CallOptions): Promise<Matrix>
  /** The reranker's logit for each text. */
  rerank(input: { question: string; texts: string[] }, options?: CallOptions): Promise<Float32Array>
  /** As `embedTexts` and `rerank`, for documents that aren't in English. The vectors are in another space. */
  embedMultilingual: Encoders['embedTexts']
  rerankMultilingual: Encoders['rerank']
  /** Each passage is a list of words. One that is longer than the model's window is read in overlapping windows. */
  readTexts(input: { question: string; passages: string[][] }, options?: CallOptions): Promise<TextReading[]>
  /** The T5 reader. The question and the leading `words` fill at most 640 tokens; later words are dropped. */
  generateAnswer(input: { question: string; words: string[] }, options?: CallOptions): Promise<GeneratedAnswer>
  /** Computes a page's question-independent features. The image's size determines the tile count. */
  encodePage(input: { reader: PageReaderName; image: Uint8Array }, options?: CallOptions): Promise<Uint8Array>
  /** Generates an answer, and scores each of `options` as the answer. */
  readPage(
    input: {
      reader: PageReaderName
      features: Uint8Array
      question: string
      options?: string[]
    },
    options?: CallOptions,
  ): Promise<PageReading>
  /** SigLIP's pooled vector, not normalised. */
  embedPage(input: { image: Uint8Array }, options?: CallOptions): Promise<Float32Array>
  /** The question's embedding, in the same space as `embedPage`. */
  embedPageQuestion(input: { question: string }, options?: CallOptions): Promise<Float32Array>
  /** The paper's scorer over Pix2Struct's encoding of the question and the page. */
  scorePage(input: { question: string; image: Uint8Array }, options?: CallOptions): Promise<number>
}
