import { dot } from '../matrix.ts'
import { tokenize } from '../text/terms.ts'
import { VALUE_KINDS } from './value-kinds.ts'

/**
 * What a phrase implies about its value: its kind, and that it is typically in the letterhead, in the address window,
 * the result or a factor of a calculation, or a summary of the rows above it.
 */
export const TAGS = [...VALUE_KINDS, 'letterhead', 'addressee', 'result', 'factor', 'summary'] as const
export type Tags = Record<(typeof TAGS)[number], number>

export type PhraseWeights = {
  width: number
  /** Separated by spaces. */
  ngrams: string
  /** Base64 of an int8 row for each n-gram. */
  embeddings: string
  /** For each of `TAGS`, a logistic regression on the two vectors of a phrase. */
  tags: { fitted: number[]; dense: number[]; bias: number }[]
}

/** Embeds labels so that synonyms, abbreviations and translations are close, which MiniLM does only for English. */
export type PhraseEncoder = {
  /** The vector's length is the fraction of the n-grams of `text` that the encoder knows. */
  encode(text: string): Float32Array
  predictTags(fitted: Float32Array, dense?: Float32Array): Tags
}

const NGRAM_LENGTH = 4
const MAX_CHARACTERS = 200

/** Each word, and its character n-grams, which match the parts of compounds and of misread words. */
export function listNgrams(text: string): string[] {
  const prefix = text.slice(0, MAX_CHARACTERS)
  const words = tokenize(prefix.replaceAll('ß', 'ss')).filter((token) => !/\d/.test(token))
  const ngrams = words.flatMap((word) => {
    const padded = `<${word}>`
    const count = padded.length > NGRAM_LENGTH ? padded.length - NGRAM_LENGTH + 1 : 0
    return [padded, ...Array.from({ length: count }, (_, index) => padded.slice(index, index + NGRAM_LENGTH))]
  })
  // In "VAT 19%", the sign belongs to the number, and doesn't make the value a percentage.
  return [...ngrams, ...(prefix.match(/#|(?<!\d ?)%/g) ?? [])]
}

export function createPhraseEncoder({ width, ngrams, embeddings, tags }: PhraseWeights): PhraseEncoder {
  const offsets = new Map(ngrams.split(' ').map((ngram, index) => [ngram, index * width]))
  const values = new Int8Array(Uint8Array.fromBase64(embeddings).buffer)
  return {
    encode(text) {
      const textOffsets = listNgrams(text).map((ngram) => offsets.get(ngram))
      const known = textOffsets.filter((offset) => offset !== undefined)
      const sum = new Float32Array(width)
      for (const offset of known) for (let index = 0; index < width; index++) sum[index]! += values[offset + index]!
      const scale = known.length / (textOffsets.length * Math.sqrt(dot(sum, sum)) || 1)
      return sum.map((value) => value * scale)
    },
    predictTags(fitted, dense) {
      const entries = tags.map((tag, index) => {
        const logit = tag.bias + dot(tag.fitted, fitted) + (dense ? dot(tag.dense, dense) : 0)
        return [TAGS[index], 1 / (1 + Math.exp(-logit))]
      })
      return Object.fromEntries(entries)
    },
  }
}
