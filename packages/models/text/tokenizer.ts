import { LRUCache } from 'lru-cache'
import { type PackedTokenizer, unpackTokenizer } from './pack-tokenizer.ts'

export type TextTokenizer = {
  /** Never produces a control token: "[SEP]" or "<image>" in `text` is tokenised as ordinary text. */
  encode(text: string): number[]
  /** `encode` with an LRU cache, for frequently repeated text. */
  encodeWord(word: string): number[]
  /** Omits control tokens. */
  decode(ids: number[]): string
  getControlId(token: string): number
}

/** In characters. No natural-language word is longer, so the remainder is truncated. */
const MAX_WORD_LENGTH = 256

export function createTokenizer(packed: PackedTokenizer): TextTokenizer {
  const controls = new Map(packed.controls)
  const controlIds = new Set(controls.values())
  const tokenizer = unpackTokenizer(packed)
  const encode = (text: string): number[] => tokenizer.encode(text).ids
  const words = new LRUCache<string, number[]>({ max: 20_000, memoMethod: encode })
  return {
    encode,
    encodeWord: (word) => words.memo(word.slice(0, MAX_WORD_LENGTH)),
    decode(ids) {
      const plain = ids.filter((id) => !controlIds.has(id) && tokenizer.id_to_token(id) !== undefined)
      return plain.length > 0 ? tokenizer.decode(plain, { clean_up_tokenization_spaces: false }) : ''
    },
    getControlId(token) {
      const id = controls.get(token)
      if (id === undefined) throw new Error(`The tokenizer has no ${token} token.`)
      return id
    },
  }
}

/** Up to `limit` ids, for a tokenizer that splits at white space before all else, as BERT's does. */
export function encodeByWord(tokenizer: TextTokenizer, text: string, limit: number): number[] {
  const ids: number[] = []
  for (const [word] of text.matchAll(/\S+/g)) {
    if (ids.push(...tokenizer.encodeWord(word)) >= limit) break
  }
  return ids.slice(0, limit)
}
