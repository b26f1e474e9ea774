// The page scorer, for fitting. packages/models/scorer/graph.ts is the same network, for running.

import { nn, numpy as np } from '@jax-js/jax'
import { mapValues, range } from 'es-toolkit'
import { getRowCount, type Matrix } from '../../core/matrix.ts'
import { getScorerShapes, isFirstOnly, type ScorerDesign } from '../../models/scorer/design.ts'
import type { Random } from '../datasets/random.ts'
import { createArrayOps, MASKED_LOGIT } from '../fitting/layers.ts'
import type { Arrays } from '../fitting/learner.ts'
import { sampleDropoutMask, sampleUniform } from '../fitting/noise.ts'
import { createFilledTensor, stackTensors, type Tensors } from '../fitting/tensors.ts'

const DROPOUT = { layer: 0.5, pooled: 0.2 }

/** PyTorch's default initialisation. */
export function initialiseScorer(design: ScorerDesign, width: number, random: Random): Tensors {
  const shapes = getScorerShapes(design, width)
  return mapValues(shapes, (shape, name) => {
    if (name === 'cls') return sampleUniform(shape, 1, random)
    if (/norm\d\.weight/.test(name)) return createFilledTensor(shape, 1)
    if (/(norm\d|_proj)\.bias/.test(name)) return createFilledTensor(shape)
    if (/[qkv]_proj/.test(name)) return sampleUniform(shape, Math.sqrt(1.5 / width), random)
    return sampleUniform(shape, shapes[name.replace('bias', 'weight')]![1]! ** -0.5, random)
  })
}

/** Pages padded to `tokens`, with dropout masks when `random` is given. */
export function createScorerBatch(pages: Matrix[], tokens: number, design: ScorerDesign, random?: Random): Tensors {
  const [count, { width }] = [pages.length, pages[0]!]
  const added = design.pooling === 'cls' ? 1 : 0
  const batch: Tensors = {
    states: stackTensors(
      pages.map(({ values }) => values),
      [tokens, width],
    ),
    padding: stackTensors(
      pages.map((page) => new Float32Array(getRowCount(page) + added)),
      [1, tokens + added],
      MASKED_LOGIT,
    ),
  }
  if (!random) return batch
  for (const layer of range(design.layers)) {
    const rows = isFirstOnly(layer, design) ? 1 : tokens + added
    batch[`${layer}.attention`] = sampleDropoutMask([count, design.heads, rows, tokens + added], DROPOUT.layer, random)
    for (const site of ['attended', 'hidden', 'fed'])
      batch[`${layer}.${site}`] = sampleDropoutMask([count, rows, width], DROPOUT.layer, random)
  }
  return { ...batch, pooled: sampleDropoutMask([count, 1, width], DROPOUT.pooled, random) }
}

/** A score for each page of a batch. */
export function applyScorer(parameters: Arrays, batch: Arrays, design: ScorerDesign): np.Array {
  const ops = createArrayOps(parameters, batch)
  let x = batch.states!
  const [count, , width] = x.shape as [number, number, number]
  if (design.pooling === 'cls') x = np.concatenate([np.broadcastTo(parameters.cls!.ref, [count, 1, width]), x.ref], 1)
  for (const layer of range(design.layers)) {
    const name = `enc.layers.${layer}`
    const linear = (input: np.Array, part: string): np.Array => ops.linear(input, `${name}.${part}`, width)
    const firstOnly = isFirstOnly(layer, design)
    const rows = firstOnly ? x.ref.slice([], [0, 1]) : x
    const toAttentionWeights = (logits: np.Array): np.Array => {
      const padded = logits.mul((width / design.heads) ** -0.5).add(batch.padding!.ref.reshape([count, 1, 1, -1]))
      return ops.dropout(nn.softmax(padded), `${layer}.attention`)
    }
    const query = splitHeads(linear(rows, 'self_attn.q_proj'), design.heads)
    const attended = firstOnly
      ? attendOnce(query, x, toAttentionWeights, (part) => parameters[`${name}.self_attn.${part}`]!.ref)
      : attend(query, (part) => splitHeads(linear(x, `self_attn.${part}`), design.heads), toAttentionWeights)
    const joined = attended.transpose([0, 2, 1, 3]).reshape([count, -1, width])
    const mixed = ops.norm(
      ops.add(rows, ops.dropout(linear(joined, 'self_attn.out_proj'), `${layer}.attended`)),
      `${name}.norm1`,
    )
    const hidden = ops.dropout(ops.relu(linear(mixed, 'linear1')), `${layer}.hidden`)
    x = ops.norm(ops.add(mixed, ops.dropout(linear(hidden, 'linear2'), `${layer}.fed`)), `${name}.norm2`)
  }
  const pooled = ops.dropout(nn.leakyRelu(design.pooling === 'mean' ? ops.pool(x) : x, 0.01), 'pooled')
  return ops.linear(ops.linear(ops.linear(pooled, 'fc0', 256), 'fc1', 64), 'fc2', 1).reshape([count])
}

type AttentionWeighting = (logits: np.Array) => np.Array
type TensorGetter = (name: string) => np.Array

/** Queries, keys and values are [pages, heads, rows, a head's width]. */
function splitHeads(x: np.Array, heads: number): np.Array {
  return x.reshape([x.shape[0]!, x.shape[1]!, heads, -1]).transpose([0, 2, 1, 3])
}

function attend(query: np.Array, project: TensorGetter, toAttentionWeights: AttentionWeighting): np.Array {
  return np.matmul(toAttentionWeights(np.matmul(query, project('k_proj').transpose([0, 1, 3, 2]))), project('v_proj'))
}

/** With the key and value projections moved around the one query, a page costs about as much as one token does. */
function attendOnce(
  query: np.Array,
  x: np.Array,
  toAttentionWeights: AttentionWeighting,
  parameter: TensorGetter,
): np.Array {
  const [count, heads, , size] = query.shape as [number, number, number, number]
  const reshapeByHead = (name: string): np.Array => parameter(name).reshape([heads, size, -1])
  const swapAxes = (array: np.Array): np.Array => array.transpose([1, 0, 2])
  const probes = swapAxes(np.matmul(swapAxes(query.reshape([count, heads, size])), reshapeByHead('k_proj.weight')))
  const weights = toAttentionWeights(np.matmul(probes, x.ref.transpose([0, 2, 1])).reshape([count, heads, 1, -1]))
  const means = np.matmul(weights.ref.reshape([count, heads, -1]), x.ref)
  const values = swapAxes(np.matmul(swapAxes(means), reshapeByHead('v_proj.weight').transpose([0, 2, 1])))
  // After dropout the attention weights no longer sum to 1.
  const bias = weights.sum(-1, { keepdims: true }).mul(parameter('v_proj.bias').reshape([heads, 1, size]))
  return values.reshape([count, heads, 1, size]).add(bias)
}
