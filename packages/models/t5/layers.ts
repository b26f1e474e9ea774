// The pre-norm layers of the T5 family, which Pix2Struct shares. They have no biases and don't scale attention scores.

import { applyAttention, applyFeedForward, applyRmsNorm, lookUpEmbeddings } from '../graph/blocks.ts'
import { applyCachedAttention, createKvCache, extendKvCache, type HeadShape } from '../graph/cached-attention.ts'
import { MAX_FLOAT16 } from '../graph/float16.ts'
import type { Graph, Value, Weight } from '../graph/graph.ts'
import { applyFusedLinears, applyLinear, type Kernel } from '../graph/linear.ts'
import type { Layer } from '../graph/weights.ts'

export type Norm = { weight: Weight; epsilon: number }
export type AttentionWeights = { norm: Norm; query: Layer; key: Layer; value: Layer; output: Layer }
export type FeedForwardWeights = { norm: Norm; gate: Layer; up: Layer; down: Layer }
export type EncoderLayer = { attention: AttentionWeights; feedForward: FeedForwardWeights }
export type DecoderLayer = EncoderLayer & { crossAttention: AttentionWeights }

export type DecoderOptions = {
  embeddings: Weight
  /** [buckets, heads] */
  positionBias: Weight
  layers: DecoderLayer[]
  finalNorm: Norm
  lmHead: Layer
  shape: HeadShape
  /** Attends from `query` to the encoder's states. The result precedes the output projection. */
  attendToEncoder(query: Value, layerIndex: number): Value
}

/** These models have outlier tokens as well as outlier channels. */
export const KERNEL: Kernel = 'rotated rows'
/** The limit to which Transformers clamps float16 hidden states. */
const MAX_RESIDUAL = MAX_FLOAT16 - 1000

/** `bias` is added to the attention scores, and has the shape [1, heads, tokens, tokens]. */
export function applyEncoderLayer(
  graph: Graph,
  x: Value,
  { attention, feedForward }: EncoderLayer,
  { headCount, bias }: { headCount: number; bias?: Value },
): Value {
  const { norm, query, key, value, output } = attention
  const projected = applyFusedLinears(graph, applyNorm(graph, x, norm), [query, key, value], KERNEL)
  const attended = applyAttention(graph, projected, headCount, { scale: 1, bias })
  return addFeedForward(graph, addProjection(graph, x, attended, output), feedForward)
}

/** Defines one decoding step, with the inputs that `createStepRunner` feeds. */
export function defineDecoderStep(graph: Graph, options: DecoderOptions): void {
  const { embeddings, positionBias, layers, finalNorm, lmHead, shape, attendToEncoder } = options
  const bias = lookUpPositionBias(graph, positionBias, graph.input('buckets', [1, 'tokens'], 'int32'))
  let x = lookUpEmbeddings(graph, embeddings, graph.input('ids', [1, 1], 'int32'))
  for (const [index, { attention, crossAttention, feedForward }] of layers.entries()) {
    const projections = [attention.query, attention.key, attention.value]
    const [query, keys, values] = applyFusedLinears(graph, applyNorm(graph, x, attention.norm), projections)
    const cache = extendKvCache(graph, index, createKvCache(graph, keys!, values!, shape), shape)
    x = addProjection(graph, x, applyCachedAttention(graph, query!, [{ ...cache, bias }], shape), attention.output)

    const crossQuery = applyLinear(graph, applyNorm(graph, x, crossAttention.norm), crossAttention.query)
    x = addProjection(graph, x, attendToEncoder(crossQuery, index), crossAttention.output)
    x = addFeedForward(graph, x, feedForward)
  }
  graph.output('logits', applyLinear(graph, applyNorm(graph, x, finalNorm), lmHead))
}

/** Maps `buckets` of the shape [queries, keys] to a bias of the shape [heads, queries, keys]. */
export function lookUpPositionBias(graph: Graph, table: Weight, buckets: Value): Value {
  return graph.op('Transpose', [graph.op('Gather', [graph.parameter(table), buckets])], { perm: [2, 0, 1] })
}

export function applyNorm(graph: Graph, x: Value, { weight, epsilon }: Norm): Value {
  return applyRmsNorm(graph, x, weight, epsilon)
}

function addProjection(graph: Graph, x: Value, attended: Value, output: Layer): Value {
  return addResidual(graph, x, applyLinear(graph, attended, output, KERNEL))
}

function addFeedForward(graph: Graph, x: Value, { norm, ...layers }: FeedForwardWeights): Value {
  const update = applyFeedForward(graph, applyNorm(graph, x, norm), { ...layers, activation: 'ms.FastGelu' }, KERNEL)
  return addResidual(graph, x, update)
}

/** In float16, an infinite sum would make the next norm return NaN, so it is clamped. */
function addResidual(graph: Graph, x: Value, update: Value): Value {
  const sum = graph.op('Add', [x, update])
  if (graph.float !== 'float16') return sum
  return graph.op('Clip', [sum, graph.scalar(-MAX_RESIDUAL), graph.scalar(MAX_RESIDUAL)])
}
