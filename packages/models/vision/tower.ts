// SigLIP's transformer, which is also SmolVLM's vision encoder.

import { applyAttention, applyFeedForward, applyLayerNorm } from '../graph/blocks.ts'
import type { Graph, Value, Weight, Weights } from '../graph/graph.ts'
import { applyFusedLinears, applyLinear } from '../graph/linear.ts'
import { createSequenceTensor, type Tensors } from '../graph/session.ts'
import { getLayer, scopeWeights, transposeMatrix } from '../graph/weights.ts'
import { extractPatches, type Raster } from './raster.ts'

export type TowerConfig = { num_hidden_layers: number; num_attention_heads: number }
export type ImageTowerConfig = TowerConfig & { image_size: number; patch_size: number }

export const TOWER_EPSILON = 1e-6

export function applyTower(graph: Graph, embedded: Value, weights: Weights, config: TowerConfig): Value {
  let x = embedded
  for (let index = 0; index < config.num_hidden_layers; index++) {
    const layer = scopeWeights(weights, `encoder.layers.${index}`)
    const normed = applyLayerNorm(graph, x, getLayer(layer, 'layer_norm1'), TOWER_EPSILON)
    const projections = ['q', 'k', 'v'].map((part) => getLayer(layer, `self_attn.${part}_proj`))
    const attended = applyAttention(graph, applyFusedLinears(graph, normed, projections), config.num_attention_heads)
    x = graph.op('Add', [x, applyLinear(graph, attended, getLayer(layer, 'self_attn.out_proj'), 'rows')])
    x = addFeedForward(graph, x, layer, 'layer_norm2')
  }
  return x
}

export function addFeedForward(graph: Graph, x: Value, weights: Weights, norm: string): Value {
  const normed = applyLayerNorm(graph, x, getLayer(weights, norm), TOWER_EPSILON)
  const [up, down] = [getLayer(weights, 'mlp.fc1'), getLayer(weights, 'mlp.fc2')]
  return graph.op('Add', [x, applyFeedForward(graph, normed, { up, down, activation: 'ms.FastGelu' })])
}

/** Returns a vector for each patch of the image from `createImageFeeds`. */
export function applyImageTower(graph: Graph, weights: Weights, config: ImageTowerConfig): Value {
  const { weight, bias } = getLayer(weights, 'embeddings.patch_embedding')
  const positions = weights('embeddings.position_embedding.weight')
  const patches = graph.input('patches', [1, positions.shape[0]!, 3 * config.patch_size ** 2])
  const projected = applyLinear(graph, patches, { weight: toChannelsLast(weight), bias }, 'float')
  const hidden = applyTower(graph, graph.op('Add', [projected, graph.parameter(positions)]), weights, config)
  return applyLayerNorm(graph, hidden, getLayer(weights, 'post_layernorm'), TOWER_EPSILON)
}

export function createImageFeeds(image: Raster, config: ImageTowerConfig): Tensors {
  return { patches: createSequenceTensor(extractPatches(image, config.patch_size, 127.5, 127.5)) }
}

/** A convolution whose stride equals its kernel size is a linear layer over patches. */
function toChannelsLast({ shape, read }: Weight): Weight {
  const [outputs, channels, height, width] = shape as [number, number, number, number]
  const inputs = channels * height * width
  const reorder = (values: Float32Array): Float32Array => {
    const ordered = new Float32Array(values.length)
    for (let index = 0; index < values.length; index += inputs)
      ordered.set(transposeMatrix(values.subarray(index, index + inputs), channels), index)
    return ordered
  }
  return { shape: [outputs, inputs], read: () => reorder(read()) }
}
