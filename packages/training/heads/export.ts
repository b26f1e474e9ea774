import { encodeFeatureInputName } from '../../heads/files.ts'
import { applyLayerNorm } from '../../models/graph/blocks.ts'
import type { Graph, Value, Weights } from '../../models/graph/graph.ts'
import { applyLinear } from '../../models/graph/linear.ts'
import { encodeGraph } from '../../models/graph/save.ts'
import { createWeight, getLayer } from '../../models/graph/weights.ts'
import { createCompressedGraph, type StoredBits } from '../../models/scorer/compressed-graph.ts'
import type { Ops } from './networks.ts'
import type { Scaling } from './scaling.ts'

export type ExportOptions = {
  /** The ensemble members. The graph returns the mean of their logits. */
  members: Weights[]
  temperature?: number
  features?: { names: readonly string[]; scaling: Scaling }
  widths?: Partial<Record<'question' | 'pages', number>>
  bits?: StoredBits
  network(ops: Ops<Value>, inputs: Record<'features' | 'question' | 'pages', Value>): Value
}

/** `decodeHead` reads the constants in the order of their creation here. */
export function exportHead({
  members,
  temperature = 1,
  features,
  widths = {},
  bits = 16,
  network,
}: ExportOptions): Uint8Array {
  const graph = createCompressedGraph(bits)
  if (widths.question) graph.input('question', [1, 1, widths.question])
  if (widths.pages) graph.input('pages', [1, 'rows', widths.pages])
  const inputs = { question: 'question', pages: 'pages', features: features ? addStandardisation(graph, features) : '' }
  const logits = members.map((member) => network(createGraphOps(graph, member), inputs))
  const factor = graph.parameter(createWeight([1 / (temperature * members.length)]))
  graph.output('logits', graph.op('Mul', [graph.op('Sum', logits), factor]))
  return encodeGraph(graph)
}

function addStandardisation(graph: Graph, { names, scaling }: NonNullable<ExportOptions['features']>): Value {
  const steps = { Max: scaling.min, Min: scaling.max, Sub: scaling.mean, Mul: scaling.factor }
  return Object.entries(steps).reduce(
    (x, [type, values]) => graph.op(type, [x, graph.parameter(createWeight(values))]),
    graph.input(encodeFeatureInputName(names), [1, 'rows', names.length]),
  )
}

function createGraphOps(graph: Graph, weights: Weights): Ops<Value> {
  return {
    linear: (x, name) => applyLinear(graph, x, getLayer(weights, name)),
    norm: (x, name) => applyLayerNorm(graph, x, getLayer(weights, name), 1e-5),
    relu: (x) => graph.op('Relu', [x]),
    add: (a, b) => graph.op('Add', [a, b]),
    concat: (a, b) => graph.op('Concat', [a, b], { axis: 2 }),
    transpose: (x) => graph.op('Transpose', [x], { perm: [0, 2, 1] }),
    pool: (x, scores) =>
      scores ? graph.op('MatMul', [graph.op('Softmax', [scores]), x]) : graph.op('ReduceMean', [x], { axes: [1] }),
    dropout: (x) => x,
  }
}
