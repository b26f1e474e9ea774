import { range } from 'es-toolkit'
import { getRow, type Matrix } from '../../core/matrix.ts'
import { computeLogSoftmax, type Decoder } from '../generate.ts'
import { createEmptyKvCaches, renameKvCaches } from '../graph/cached-attention.ts'
import { createFloatTensor, createIdTensor, getFloats, type Tensors } from '../graph/session.ts'
import { getHeadShape, type SmolVlm } from './graphs.ts'

/** The decoder's key-value cache for a page. It is immutable. */
export type PageKvCache = { tensors: Tensors; tokens: number }

/** A token attends to the page and to its ancestors, so that one run can evaluate several answers. */
type Token = { id: number; parent?: Token; depth: number; slot: number }

type TokenTree = {
  add(id: number, parent?: Token): Token
  /** Runs the tokens added since the last run, and returns the logits of the last `outputs` of them. */
  run(outputs: number, vectors?: Float32Array): Promise<Matrix>
  getKvCache(): PageKvCache
}

/** Smaller chunks skip more masked scores, but copy the cache more often. */
const PREFILL_CHUNK_TOKENS = 128
/** Masks a key, and is within float16's range. */
const MASKED = -3e4

/** `vectors` has a row for each image token among `ids`. */
export async function prefillPage(model: SmolVlm, ids: number[], vectors: Float32Array): Promise<PageKvCache> {
  const width = model.config.text_config.hidden_size
  const embeddings = new Float32Array(ids.length * width)
  let usedCount = 0
  for (const [index, id] of ids.entries()) {
    if (id === model.config.image_token_id)
      embeddings.set(vectors.subarray(usedCount * width, ++usedCount * width), index * width)
  }
  const tree = createTokenTree(model)
  const step = Math.ceil(ids.length / Math.ceil(ids.length / PREFILL_CHUNK_TOKENS))
  let last: Token | undefined
  for (let from = 0; from < ids.length; from += step) {
    for (const id of ids.slice(from, from + step)) last = tree.add(id, last)
    await tree.run(1, embeddings.subarray(from * width, (from + step) * width))
  }
  return tree.getKvCache()
}

/** Evaluates `prompt` and all `expected` answers in one run. Any other answer costs one run per token. */
export async function createPromptDecoder(
  model: SmolVlm,
  page: PageKvCache,
  prompt: readonly number[],
  expected: readonly (readonly number[])[],
): Promise<Decoder> {
  const tree = createTokenTree(model, page)
  const promptEnd = prompt.reduce<Token | undefined>((parent, id) => tree.add(id, parent), undefined)!
  const prefixes = new Map<string, { token: Token; next?: Float32Array }>([['', { token: promptEnd }]])

  async function evaluateAnswers(answers: readonly (readonly number[])[]): Promise<void> {
    for (const ids of answers) {
      for (const index of range(ids.length)) {
        const [key, parent] = [ids.slice(0, index + 1).join(), prefixes.get(ids.slice(0, index).join())!]
        if (!prefixes.has(key)) prefixes.set(key, { token: tree.add(ids[index]!, parent.token) })
      }
    }
    const pending = [...prefixes.values()].filter(({ next }) => !next)
    if (pending.length === 0) return
    const logits = await tree.run(pending.length)
    for (const [row, start] of pending.entries()) start.next = computeLogSoftmax(getRow(logits, row))
  }

  await evaluateAnswers(expected)
  return async (ids) => {
    await evaluateAnswers([ids])
    return prefixes.get(ids.join())!.next!
  }
}

function createTokenTree(model: SmolVlm, page?: PageKvCache): TokenTree {
  const config = model.config.text_config
  const shape = getHeadShape(config)
  const createEmptyCaches = (name: string): Tensors =>
    createEmptyKvCaches(name, config.num_hidden_layers, shape, model.float)
  const { tensors, tokens: pageLength } = page ?? { tensors: createEmptyCaches('page'), tokens: 0 }
  let past = createEmptyCaches('past')
  let length = 0
  const added: Token[] = []

  return {
    add(id, parent) {
      added.push({ id, parent, depth: parent ? parent.depth + 1 : 0, slot: length++ })
      return added.at(-1)!
    },
    async run(outputs, vectors = new Float32Array(added.length * config.hidden_size)) {
      const tokens = added.splice(0)
      const results = await model.run('decoder', {
        ids: createIdTensor(tokens.map(({ id }) => id)),
        positions: createIdTensor(tokens.map(({ depth }) => pageLength + depth)),
        outputs: createIdTensor(range(tokens.length - outputs, tokens.length)),
        vectors: createFloatTensor(vectors, [1, tokens.length, config.hidden_size]),
        mask: createFloatTensor(createAttentionMask(tokens, length, shape.group), [
          shape.group * tokens.length,
          length,
        ]),
        ...tensors,
        ...past,
      })
      past = renameKvCaches(results, 'next', 'past')
      return { values: getFloats(results.logits), width: results.logits!.dims[2]! }
    },
    getKvCache: () => ({ tensors: renameKvCaches(past, 'past', 'page'), tokens: length }),
  }
}

function createAttentionMask(tokens: readonly Token[], keys: number, group: number): Float32Array {
  const mask = new Float32Array(group * tokens.length * keys).fill(MASKED)
  for (let row = 0; row < group * tokens.length; row++) {
    for (let ancestor = tokens[row % tokens.length]; ancestor; ancestor = ancestor.parent)
      mask[row * keys + ancestor.slot] = 0
  }
  return mask
}
