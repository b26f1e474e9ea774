import { range } from 'es-toolkit'
import type { ModelDefinition } from '../files/built.ts'
import { lookUpEmbeddings } from '../graph/blocks.ts'
import { addKvCacheInput, addKvCacheOutput, applyCachedAttention, createKvCache } from '../graph/cached-attention.ts'
import type { Graph, Weights } from '../graph/graph.ts'
import { applyFusedLinears, applyLinear } from '../graph/linear.ts'
import { getLayer, getUnbiasedLayer, type Layer, scopeWeights } from '../graph/weights.ts'
import type { LoadedModel } from '../load.ts'
import {
  type AttentionWeights,
  applyEncoderLayer,
  applyNorm,
  type DecoderLayer,
  defineDecoderStep,
  type FeedForwardWeights,
  KERNEL,
  type Norm,
} from '../t5/layers.ts'
import type { DecoderShape } from '../t5/step-runner.ts'

/** Transformers may leave a default out of `config.json`. */
const VISION_DEFAULTS = { hidden_size: 768, num_hidden_layers: 12, num_attention_heads: 12 }
const TEXT_DEFAULTS = { num_layers: 12, num_heads: 12, d_kv: 64 }

type Config = { vision_config?: Partial<typeof VISION_DEFAULTS>; text_config?: Partial<typeof TEXT_DEFAULTS> }
type Part = 'encoder' | 'memory' | 'decoder'
export type Pix2Struct = LoadedModel<Config, Part>

const EPSILON = 1e-6

export const definition: ModelDefinition<Config, Part> = {
  name: 'pix2struct',
  graphs: { encoder: defineEncoder, memory: definePageKvCache, decoder: defineDecoder },
}

export function getDecoderShape(config: Config): DecoderShape {
  const text = { ...TEXT_DEFAULTS, ...config.text_config }
  return { layerCount: text.num_layers, heads: text.num_heads, group: 1, width: text.d_kv }
}

function defineEncoder(graph: Graph, modelWeights: Weights, config: Config): void {
  const vision = { ...VISION_DEFAULTS, ...config.vision_config }
  const weights = scopeWeights(modelWeights, 'encoder')
  const projection = getLayer(weights, 'embeddings.patch_projection')
  let x = applyLinear(graph, graph.input('patches', [1, 'count', projection.weight.shape[1]!]), projection, 'float')
  for (const axis of ['row', 'column']) {
    const indices = graph.input(`${axis}s`, [1, 'count'], 'int32')
    x = graph.op('Add', [x, lookUpEmbeddings(graph, weights(`embeddings.${axis}_embedder.weight`), indices)])
  }
  for (const index of range(vision.num_hidden_layers)) {
    const block = scopeWeights(weights, `encoder.layer.${index}`)
    const layer = {
      attention: getAttention(block, 'pre_attention_layer_norm'),
      feedForward: getFeedForward(block, 'pre_mlp_layer_norm', 'mlp'),
    }
    x = applyEncoderLayer(graph, x, layer, { headCount: vision.num_attention_heads })
  }
  graph.output('hidden', applyNorm(graph, x, getNorm(weights, 'layernorm')))
}

/** The cross-attention keys and values of each decoder layer, computed once for all decoding steps. */
function definePageKvCache(graph: Graph, weights: Weights, config: Config): void {
  const shape = getDecoderShape(config)
  const hidden = graph.input('hidden', [1, 'count', shape.heads * shape.width])
  for (const index of range(shape.layerCount)) {
    const { key, value } = getDecoderLayer(weights, index).crossAttention
    const [keys, values] = applyFusedLinears(graph, hidden, [key, value], KERNEL)
    addKvCacheOutput(graph, `page.${index}`, createKvCache(graph, keys!, values!, shape))
  }
}

function defineDecoder(graph: Graph, weights: Weights, config: Config): void {
  const shape = getDecoderShape(config)
  defineDecoderStep(graph, {
    embeddings: weights('decoder.embed_tokens.weight'),
    positionBias: weights('decoder.layer.0.self_attention.attention.relative_attention_bias.weight'),
    layers: range(shape.layerCount).map((index) => getDecoderLayer(weights, index)),
    finalNorm: getNorm(weights, 'decoder.final_layer_norm'),
    lmHead: getUnbiasedLayer(weights, 'decoder.lm_head'),
    shape,
    attendToEncoder: (query, index) =>
      applyCachedAttention(graph, query, [addKvCacheInput(graph, `page.${index}`, shape)], shape),
  })
}

function getDecoderLayer(weights: Weights, index: number): DecoderLayer {
  const getBlock = (name: string): Weights => scopeWeights(weights, `decoder.layer.${index}.${name}`)
  return {
    attention: getAttention(getBlock('self_attention'), 'layer_norm'),
    crossAttention: getAttention(getBlock('encoder_decoder_attention'), 'layer_norm'),
    feedForward: getFeedForward(getBlock('mlp'), 'layer_norm', 'DenseReluDense'),
  }
}

function getAttention(block: Weights, normName: string): AttentionWeights {
  const getProjection = (projection: string): Layer => getUnbiasedLayer(block, `attention.${projection}`)
  return {
    norm: getNorm(block, normName),
    query: getProjection('query'),
    key: getProjection('key'),
    value: getProjection('value'),
    output: getProjection('output'),
  }
}

function getFeedForward(block: Weights, normName: string, name: string): FeedForwardWeights {
  const getProjection = (projection: string): Layer => getUnbiasedLayer(block, `${name}.${projection}`)
  return {
    norm: getNorm(block, normName),
    gate: getProjection('wi_0'),
    up: getProjection('wi_1'),
    down: getProjection('wo'),
  }
}

function getNorm(weights: Weights, name: string): Norm {
  return { weight: weights(`${name}.weight`), epsilon: EPSILON }
}
