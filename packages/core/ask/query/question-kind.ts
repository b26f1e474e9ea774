import { maxBy, sum, zipObject } from 'es-toolkit'
import { softmax } from '../../matrix.ts'
import type { Heads } from '../../ports/heads.ts'

/** `percentage` is a part of a whole. `other` is a calculation of several steps. */
export const OPERATIONS = [
  'sum',
  'difference',
  'ratio',
  'percentage',
  'percentageChange',
  'average',
  'product',
  'count',
  'days',
  'other',
] as const
const QUOTED_KINDS = ['span', 'yes-no', 'list', 'passage'] as const
export const QUESTION_KINDS = [...QUOTED_KINDS, 'computed'] as const
/** The kind head's outputs, in order. The kind `computed` has a class for each operation. */
export const QUESTION_CLASSES = [...QUOTED_KINDS, ...OPERATIONS]
export const NGRAM_BUCKET_COUNT = 2 ** 14

export type Operation = (typeof OPERATIONS)[number]
export type QuestionKind = (typeof QUESTION_KINDS)[number]
export type QuestionClass = (typeof QUESTION_CLASSES)[number]

export type KindPrediction = {
  /** The kind of answer that the question asks for. These sum to 1. */
  kindProbabilities: Record<QuestionKind, number>
  /** Conditional on the kind `computed`. These sum to 1. */
  operationProbabilities: Record<Operation, number>
}

const MIN_PLAUSIBLE_PROBABILITY = 0.05
const STEM_LENGTH = 5
const MAX_LENGTH_BUCKET = 4

/** Runs the kind head: a logistic regression over the hashed n-grams of `question`. */
export async function predictKind(question: string, heads: Heads): Promise<KindPrediction> {
  const ngrams = new Float32Array(NGRAM_BUCKET_COUNT)
  for (const [bucket, value] of hashNgrams(question)) ngrams[bucket] = value
  const logits = await heads.classify(ngrams)
  const probabilities = softmax(logits)
  const computed = sum(probabilities.slice(QUOTED_KINDS.length))
  return {
    kindProbabilities: { ...zipObject(QUOTED_KINDS, probabilities.slice(0, QUOTED_KINDS.length)), computed },
    operationProbabilities: zipObject(OPERATIONS, softmax(logits.slice(QUOTED_KINDS.length))),
  }
}

export function getLikeliestKind({ kindProbabilities }: KindPrediction): QuestionKind {
  return maxBy(QUESTION_KINDS, (kind) => kindProbabilities[kind])!
}

/** Whether `kind` is probable enough to propose candidates for. */
export function isKindPlausible({ kindProbabilities }: KindPrediction, kind: QuestionKind): boolean {
  return kindProbabilities[kind] >= MIN_PLAUSIBLE_PROBABILITY
}

/** A sparse vector by bucket. Each n-gram has a hashed sign, so that collisions cancel on average. */
export function hashNgrams(question: string): Map<number, number> {
  const ngrams = new Set(listNgrams(question))
  const vector = new Map<number, number>()
  for (const ngram of ngrams) {
    const hash = hashText(ngram)
    const bucket = (hash >>> 1) % NGRAM_BUCKET_COUNT
    vector.set(bucket, (vector.get(bucket) ?? 0) + (hash & 1 ? 1 : -1) / ngrams.size ** 0.25)
  }
  return vector
}

/** `^` and `$` mark the ends of the question. A year becomes `Y`, and any other number `N`. */
function listNgrams(question: string): string[] {
  const words =
    question
      .normalize('NFKC')
      .toLowerCase()
      .replace(/\d+(?:[.,]\d+)*/g, (number) => (/^(19|20)\d\d$/.test(number) ? ' Y ' : ' N '))
      .match(/[\p{L}\p{M}]+|[%+,]/gu) ?? []
  const padded = ['^', ...words, '$']
  // The last letter marks a plural in a word that the fit has not seen, as in "which *s".
  const shapes = padded.map((word, index) =>
    word.length >= STEM_LENGTH && (index > 1 || words.length === 1) ? `*${word.at(-1)}` : word,
  )
  return [
    `length:${Math.min(MAX_LENGTH_BUCKET, Math.floor(Math.log2(1 + words.length)))}`,
    `years:${words.filter((word) => word === 'Y').length}`,
    `first:${words[0]}`,
    ...[2, 3].map((length) => padded.slice(0, length + 1).join(' ')),
    ...words,
    ...words.map((word) => `stem:${word.slice(0, STEM_LENGTH)}`),
    ...[padded, shapes].flatMap((sequence) => sequence.slice(1).map((word, index) => `${sequence[index]} ${word}`)),
  ]
}

/** 32-bit FNV-1a, with the high bits folded into the low ones. */
function hashText(text: string): number {
  let hash = 0x811c9dc5
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193)
  return (hash ^ (hash >>> 16)) >>> 0
}
