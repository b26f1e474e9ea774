import { Tokenizer } from '@huggingface/tokenizers'

type Vocabulary = [string, number][] | Record<string, number>

/** A publisher's `tokenizer.json`. */
export type TokenizerFile = {
  added_tokens: { id: number; content: string }[]
  model: { type: string; vocab: Vocabulary; unk_token?: string | null }
}

/**
 * A tokenizer as stored in a build. Its tables are flat lists, which load several times as fast as the publisher's
 * objects, and it has no control tokens, so that no input text can produce one.
 */
export type PackedTokenizer = {
  file: TokenizerFile
  controls: [string, number][]
  tables?: { tokens: string[]; merges: string[] }
}

/** Public fields of the library's WordPiece and BPE models. */
type Tables = { vocab: string[]; tokens_to_ids: Map<string, number>; bpe_ranks?: Map<string, number> }

export function packTokenizer({ added_tokens: added, model, ...rest }: TokenizerFile): PackedTokenizer {
  const controls = added.map(({ content, id }): [string, number] => [content, id])
  const plain = { ...rest, added_tokens: [], post_processor: null }
  if (Array.isArray(model.vocab)) {
    // A unigram model matches any piece of its vocabulary, but one with a space in it never occurs.
    const ids = new Set(added.map(({ id }) => id))
    const vocab = model.vocab.map(([piece, score], id): [string, number] => [ids.has(id) ? `${piece} ` : piece, score])
    return { controls, file: { ...plain, model: { ...model, vocab } } }
  }
  const { vocab: tokens, bpe_ranks: ranks } = new Tokenizer({ ...plain, model }, {}).model as Tables
  const unknown = model.unk_token ? { [model.unk_token]: model.vocab[model.unk_token]! } : {}
  const emptyModel = { ...model, vocab: unknown, merges: [] }
  return { controls, file: { ...plain, model: emptyModel }, tables: { tokens, merges: [...(ranks?.keys() ?? [])] } }
}

export function unpackTokenizer({ file, tables }: PackedTokenizer): Tokenizer {
  const tokenizer = new Tokenizer(file, {})
  if (tables) {
    const filled: Tables = {
      vocab: tables.tokens,
      tokens_to_ids: createIndexMap(tables.tokens),
      bpe_ranks: createIndexMap(tables.merges),
    }
    Object.assign(tokenizer.model!, filled)
  }
  return tokenizer
}

function createIndexMap(keys: string[]): Map<string, number> {
  const indices = new Map<string, number>()
  for (let index = 0; index < keys.length; index++) indices.set(keys[index]!, index)
  return indices
}
