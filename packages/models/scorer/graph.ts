// The page scorer of Kang, Tito, Valveny and Karatzas: transformer layers over a frozen encoder's states, then one number.

import { applyAttention, applyFeedForward, applyResidualNorm, reshapeValue, selectToken } from '../graph/blocks.ts'
import type { Graph, Value, Weights } from '../graph/graph.ts'
import { applyLinear } from '../graph/linear.ts'
import { encodeGraph } from '../graph/save.ts'
import { createWeight, getLayer, scopeWeights } from '../graph/weights.ts'
import type { Checkpoint } from './checkpoint.ts'
import { createCompressedGraph, type StoredBits } from './compressed-graph.ts'
import { getScorerShapes, isFirstOnly, type ScorerDesign } from './design.ts'
import { validateWeights } from './state-dict.ts'

const EPSILON = 1e-5

export function encodeScorer(weights: Weights, design: ScorerDesign, bits: StoredBits): Uint8Array {
  const { layers, heads, pooling } = design
  const graph = createCompressedGraph(bits)
  let x = graph.input('states', [1, 'tokens', weights('fc0.weight').shape[1]!])
  if (pooling === 'cls') x = graph.op('Concat', [graph.parameter(weights('cls')), x], { axis: 1 })
  for (let layer = 0; layer < layers; layer++) {
    x = applyEncoderLayer(graph, x, scopeWeights(weights, `enc.layers.${layer}`), heads, isFirstOnly(layer, design))
  }
  if (pooling === 'mean') x = graph.op('ReduceMean', [x], { axes: [1] })
  x = graph.op('LeakyRelu', [x])
  for (const name of ['fc0', 'fc1', 'fc2']) x = applyLinear(graph, x, getLayer(weights, name))
  graph.output('score', x)
  return encodeGraph(graph)
}

/** A checkpoint determines the width and the layer count, but not the head count or the pooling. */
export function convertScorer(
  checkpoint: Checkpoint,
  options: Omit<ScorerDesign, 'layers'>,
  label: string,
): Uint8Array {
  const layers = [...checkpoint.keys()].filter((name) => /^enc\.layers\.\d+\.norm1\.weight$/.test(name)).length
  const design = { ...options, layers: Math.max(layers, 1) }
  const shapes = getScorerShapes(design, checkpoint.get('fc0.weight')?.shape[1] ?? 0)
  return encodeScorer(validateWeights(shapes, checkpoint, label), design, 32)
}

function applyEncoderLayer(graph: Graph, x: Value, weights: Weights, heads: number, firstOnly: boolean): Value {
  const layer = (name: string): ReturnType<typeof getLayer> => getLayer(weights, name)
  const rows = firstOnly ? selectToken(graph, x, 0) : x
  const project = (name: string): Value => applyLinear(graph, rows, layer(`self_attn.${name}_proj`))
  const attended = firstOnly
    ? applySingleQueryAttention(graph, project('q'), x, scopeWeights(weights, 'self_attn'), heads)
    : applyAttention(graph, ['q', 'k', 'v'].map(project), heads)
  const attentionOutput = applyResidualNorm(
    graph,
    applyLinear(graph, attended, layer('self_attn.out_proj')),
    rows,
    layer('norm1'),
    EPSILON,
  )
  const transformed = applyFeedForward(graph, attentionOutput, {
    up: layer('linear1'),
    down: layer('linear2'),
    activation: 'Relu',
  })
  return applyResidualNorm(graph, transformed, attentionOutput, layer('norm2'), EPSILON)
}

/**
 * Attention for a single query. The key projection is applied to the query, and the value projection to each head's
 * weighted mean token, so that no token is projected. The key bias shifts all scores equally, and cancels.
 */
function applySingleQueryAttention(graph: Graph, query: Value, x: Value, weights: Weights, heads: number): Value {
  const width = weights('k_proj.weight').shape[0]!
  const byHead = (name: string): Value => graph.parameter({ ...weights(name), shape: [heads, width / heads, width] })
  const scaled = graph.op('Mul', [query, graph.parameter(createWeight([(width / heads) ** -0.5]))])
  const foldedQueries = graph.op('MatMul', [reshapeValue(graph, scaled, heads, 1, -1), byHead('k_proj.weight')])
  const scores = graph.op('MatMul', [
    reshapeValue(graph, foldedQueries, 1, heads, width),
    graph.op('Transpose', [x], { perm: [0, 2, 1] }),
  ])
  const means = graph.op('MatMul', [graph.op('Softmax', [scores]), x])
  const values = graph.op('MatMul', [byHead('v_proj.weight'), reshapeValue(graph, means, heads, width, 1)])
  return graph.op('Add', [reshapeValue(graph, values, 1, 1, width), graph.parameter(weights('v_proj.bias'))])
}
