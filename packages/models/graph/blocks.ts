// Activations are [1, tokens, width]. One sequence per run needs no padding, and keeps inputs independent.

import { toFloat16 } from './float16.ts'
import { type Graph, TYPES, type Value, type Weight } from './graph.ts'
import { applyFusedLinears, applyLinear, type Kernel } from './linear.ts'
import type { Layer } from './weights.ts'

/** Gathers the rows `ids` of `table`. An int8 graph stores the table in float16. */
export function lookUpEmbeddings(graph: Graph, table: Weight, ids: Value): Value {
  if (graph.precision !== 'int8') return graph.op('Gather', [graph.parameter(table), ids])
  const float16Table = graph.constant('float16', table.shape, () => toFloat16(table.read()))
  return graph.op('Cast', [graph.op('Gather', [float16Table, ids])], { to: TYPES.float32 })
}

export function applyLayerNorm(graph: Graph, x: Value, { weight, bias }: Required<Layer>, epsilon: number): Value {
  const inputs = [x, graph.parameter(weight), graph.parameter(bias)]
  return graph.op('LayerNormalization', inputs, { epsilon: { float: epsilon } })
}

export function applyResidualNorm(graph: Graph, x: Value, skip: Value, norm: Required<Layer>, epsilon: number): Value {
  return applyLayerNorm(graph, graph.op('Add', [x, skip]), norm, epsilon)
}

export function applyRmsNorm(graph: Graph, x: Value, weight: Weight, epsilon: number): Value {
  return graph.op('SimplifiedLayerNormalization', [x, graph.parameter(weight)], { epsilon: { float: epsilon } })
}

/** Unmasked attention. `scale` defaults to 1/sqrt(head width). `bias` is added to the scaled scores. */
export function applyAttention(
  graph: Graph,
  queryKeyValue: Value[],
  headCount: number,
  { scale, bias }: { scale?: number; bias?: Value } = {},
): Value {
  // The empty names skip two optional inputs: the projections' bias and the padding mask.
  return graph.op('ms.MultiHeadAttention', bias ? [...queryKeyValue, '', '', bias] : queryKeyValue, {
    num_heads: headCount,
    ...(scale && { scale: { float: scale } }),
  })
}

/** `ms.Gelu` is the exact GELU, and `ms.FastGelu` its tanh form. */
export type Activation = 'ms.Gelu' | 'ms.FastGelu' | 'Relu' | 'SiLU'

export type FeedForward = { up: Layer; down: Layer; activation: Activation; gate?: Layer }

export function applyFeedForward(
  graph: Graph,
  x: Value,
  { up, down, activation, gate }: FeedForward,
  kernel?: Kernel,
): Value {
  const activate = (value: Value): Value =>
    activation === 'SiLU' ? graph.op('ms.QuickGelu', [value], { alpha: { float: 1 } }) : graph.op(activation, [value])
  const [first, second] = gate ? applyFusedLinears(graph, x, [gate, up], kernel) : [applyLinear(graph, x, up, kernel)]
  const hidden = second ? graph.op('Mul', [activate(first!), second]) : activate(first!)
  // This input has a transformer's largest outliers. Before a narrow layer, rotation's relative cost is too high.
  return applyLinear(graph, hidden, down, kernel ?? (down.weight.shape[0]! < 512 ? 'rows' : 'rotated rows'))
}

/** Returns the token at `index` as a sequence of length 1. The last index is -1. */
export function selectToken(graph: Graph, x: Value, index: number): Value {
  return graph.op('Gather', [x, graph.integers(index)], { axis: 1 })
}

export function reshapeValue(graph: Graph, x: Value, ...shape: number[]): Value {
  return graph.op('Reshape', [x, graph.integers(...shape)])
}
