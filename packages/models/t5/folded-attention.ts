import { reshapeValue } from '../graph/blocks.ts'
import type { HeadShape } from '../graph/cached-attention.ts'
import type { Graph, Value } from '../graph/graph.ts'
import { applyLinear } from '../graph/linear.ts'
import { type Layer, transposeMatrix } from '../graph/weights.ts'
import { KERNEL } from './layers.ts'

export type FoldedAttention = (query: Value, projections: { key: Layer; value: Layer }) => Value

/**
 * Cross-attention from one query token to `states`, of the shape [1, tokens, width], without projecting them.
 * Per head, q·(K s) = (Kᵀq)·s and Σ p (V s) = V (Σ p s), so each projection applies to one row per head instead of
 * one per token. For a short answer, that costs a fraction of a key-value cache.
 */
export function createFoldedAttention(graph: Graph, states: Value, { heads, width }: HeadShape): FoldedAttention {
  const transpose = (x: Value): Value => graph.op('Transpose', [x], { perm: [0, 2, 1] })
  const transposedStates = transpose(states)
  // Row h is 1 in the channels of head h, so that one product serves all heads.
  const headMask = graph.parameter({
    shape: [heads, heads * width],
    read() {
      const mask = new Float32Array(heads * heads * width)
      for (let head = 0; head < heads; head++)
        mask.fill(1, head * (heads + 1) * width, (head * (heads + 1) + 1) * width)
      return mask
    },
  })
  return (query, { key, value }) => {
    const { shape, read } = key.weight
    const transposedKey = { weight: { shape: shape.toReversed(), read: () => transposeMatrix(read(), shape[0]!) } }
    const foldedQueries = applyLinear(graph, graph.op('Mul', [query, headMask]), transposedKey, KERNEL)
    // The states are the left operand of both products, because the runtime repacks the right one in every run.
    const scores = transpose(graph.op('MatMul', [states, transpose(foldedQueries)]))
    const meanStates = transpose(graph.op('MatMul', [transposedStates, transpose(graph.op('Softmax', [scores]))]))
    const values = graph.op('Mul', [applyLinear(graph, meanStates, value, KERNEL), headMask])
    return reshapeValue(graph, graph.op('ReduceSum', [values, graph.integers(1)]), 1, 1, heads * width)
  }
}
