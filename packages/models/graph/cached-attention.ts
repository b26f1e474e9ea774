import { reshapeValue } from './blocks.ts'
import type { Graph, Value } from './graph.ts'
import { createEmptyTensor, type Tensors } from './session.ts'

/** The number of key-value heads, the number of query heads that share each, and the width of a head. */
export type HeadShape = { heads: number; group: number; width: number }

/** Keys are [heads, width, tokens] and values [heads, tokens, width], so that attention transposes neither. */
export type KvCache = { keys: Value; values: Value }

export function createKvCache(graph: Graph, keys: Value, values: Value, { heads, width }: HeadShape): KvCache {
  const splitHeads = (x: Value, perm: number[]): Value =>
    graph.op('Transpose', [reshapeValue(graph, x, -1, heads, width)], { perm })
  return { keys: splitHeads(keys, [1, 2, 0]), values: splitHeads(values, [1, 0, 2]) }
}

export function addKvCacheInput(graph: Graph, name: string, { heads, width }: HeadShape): KvCache {
  return {
    keys: graph.input(`${name}.keys`, [heads, width, `${name}.tokens`], graph.float),
    values: graph.input(`${name}.values`, [heads, `${name}.tokens`, width], graph.float),
  }
}

export function addKvCacheOutput(graph: Graph, name: string, { keys, values }: KvCache): void {
  graph.output(`${name}.keys`, keys, graph.float)
  graph.output(`${name}.values`, values, graph.float)
}

/** Reads a layer's cache from the input `past.N`, appends `added`, and writes the output `next.N`. */
export function extendKvCache(graph: Graph, layer: number, added: KvCache, shape: HeadShape): KvCache {
  const past = addKvCacheInput(graph, `past.${layer}`, shape)
  const keys = graph.op('Concat', [past.keys, added.keys], { axis: 2 })
  const values = graph.op('Concat', [past.values, added.values], { axis: 1 })
  addKvCacheOutput(graph, `next.${layer}`, { keys, values })
  return { keys, values }
}

/**
 * Unscaled attention with one softmax over several caches. The runtime's operator would copy a page's cache for each
 * token; this only reads it. A bias is added to scores of the shape [heads, group x tokens, cached tokens].
 */
export function applyCachedAttention(
  graph: Graph,
  query: Value,
  caches: (KvCache & { bias?: Value })[],
  shape: HeadShape,
): Value {
  const { heads, group, width } = shape
  const byHead = graph.op('Transpose', [reshapeValue(graph, query, -1, heads * group, width)], { perm: [1, 0, 2] })
  const grouped = reshapeValue(graph, byHead, heads, -1, width)
  const scores = caches.map(({ keys, bias }) => {
    const product = graph.op('MatMul', [grouped, keys])
    return bias ? graph.op('Add', [product, bias]) : product
  })
  const weightedValues = applyJointSoftmax(graph, scores).map((probabilities, index) =>
    graph.op('MatMul', [probabilities, caches[index]!.values]),
  )
  const sum = weightedValues.reduce((a, b) => graph.op('Add', [a, b]))
  const byToken = graph.op('Transpose', [reshapeValue(graph, sum, heads * group, -1, width)], { perm: [1, 0, 2] })
  return reshapeValue(graph, byToken, 1, -1, heads * group * width)
}

function applyJointSoftmax(graph: Graph, scores: Value[]): Value[] {
  if (scores.length === 1) return [graph.op('Softmax', scores)]
  const shapes = scores.map((part) => graph.op('Shape', [part], { start: -1 }))
  const probabilities = graph.op('Softmax', [graph.op('Concat', scores, { axis: -1 })])
  return graph.ops(scores.length, 'Split', [probabilities, graph.op('Concat', shapes, { axis: 0 })], { axis: -1 })
}

/** Returns feeds for caches of zero tokens. */
export function createEmptyKvCaches(
  name: string,
  layerCount: number,
  { heads, width }: HeadShape,
  type: Graph['float'],
): Tensors {
  const entries = Array.from({ length: layerCount }, (_, layer) => [
    [`${name}.${layer}.keys`, createEmptyTensor(type, [heads, width, 0])],
    [`${name}.${layer}.values`, createEmptyTensor(type, [heads, 0, width])],
  ])
  return Object.fromEntries(entries.flat())
}

/** Selects the caches with the prefix `from` in `tensors`, and returns them with the prefix `to`. */
export function renameKvCaches(tensors: Tensors, from: string, to: string): Tensors {
  const caches = Object.entries(tensors).filter(([name]) => name.startsWith(`${from}.`))
  return Object.fromEntries(caches.map(([name, tensor]) => [to + name.slice(from.length), tensor]))
}
