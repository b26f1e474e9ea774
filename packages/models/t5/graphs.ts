// T5 v1.1, as FLAN-T5 uses it, with a pointer head over the encoder.

import { range } from 'es-toolkit'
import type { ModelDefinition } from '../files/built.ts'
import { lookUpEmbeddings } from '../graph/blocks.ts'
import type { Graph, Weight, WeightFile, Weights } from '../graph/graph.ts'
import { applyLinear } from '../graph/linear.ts'
import { createWeight, getUnbiasedLayer, type Layer, scopeWeights } from '../graph/weights.ts'
import type { LoadedModel } from '../load.ts'
import { createFoldedAttention } from './folded-attention.ts'
import {
  type AttentionWeights,
  applyEncoderLayer,
  applyNorm,
  defineDecoderStep,
  type FeedForwardWeights,
  lookUpPositionBias,
  type Norm,
} from './layers.ts'
import type { DecoderShape } from './step-runner.ts'

type Config = { d_model: number; d_kv: number; num_heads: number; num_layers: number; num_decoder_layers: number }
type Part = 'encoder' | 'decoder'
export type T5 = LoadedModel<Config, Part>

const EPSILON = 1e-6
/**
 * The residual stream reaches 500,000, beyond float16's range, so every update to it is scaled down. Only RMS norms
 * read it, and their epsilon is scaled to match, so the outputs are unchanged.
 */
const RESIDUAL_SCALE = 2 ** -6
const POSITION_BIAS = 'block.0.layer.0.SelfAttention.relative_attention_bias.weight'

export const definition: ModelDefinition<Config, Part> = {
  name: 't5',
  graphs: { encoder: defineEncoder, decoder: defineDecoder },
}

export function getDecoderShape(config: Config): DecoderShape {
  return { layerCount: config.num_decoder_layers, heads: config.num_heads, group: 1, width: config.d_kv }
}

function defineEncoder(graph: Graph, weights: WeightFile, config: Config): void {
  const buckets = graph.input('buckets', ['tokens', 'tokens'], 'int32')
  const biasByHead = lookUpPositionBias(graph, weights(`encoder.${POSITION_BIAS}`), buckets)
  const bias = graph.op('Unsqueeze', [biasByHead, graph.integers(0)])
  let x = lookUpEmbeddings(graph, scaleToResidual(weights('shared.weight')), graph.input('ids', [1, 'tokens'], 'int32'))
  for (const index of range(config.num_layers)) {
    const block = scopeWeights(weights, `encoder.block.${index}.layer`)
    const layer = { attention: getAttention(block, 0, 'SelfAttention'), feedForward: getFeedForward(block, 1) }
    x = applyEncoderLayer(graph, x, layer, { headCount: config.num_heads, bias })
  }
  const hidden = applyNorm(graph, x, getNorm(weights, 'encoder.final_layer_norm'))
  graph.output('hidden', hidden)
  graph.output('pointer', applyLinear(graph, hidden, getPointerHead(weights, config), 'float'))
}

function defineDecoder(graph: Graph, weights: WeightFile, config: Config): void {
  const shape = getDecoderShape(config)
  const layers = range(shape.layerCount).map((index) => {
    const block = scopeWeights(weights, `decoder.block.${index}.layer`)
    return {
      attention: getAttention(block, 0, 'SelfAttention'),
      crossAttention: getAttention(block, 1, 'EncDecAttention'),
      feedForward: getFeedForward(block, 2),
    }
  })
  const attend = createFoldedAttention(graph, graph.input('hidden', [1, 'encoder.tokens', config.d_model]), shape)
  defineDecoderStep(graph, {
    embeddings: scaleToResidual(weights('shared.weight')),
    positionBias: weights(`decoder.${POSITION_BIAS}`),
    layers,
    finalNorm: getNorm(weights, 'decoder.final_layer_norm'),
    lmHead: getUnbiasedLayer(weights, 'lm_head'),
    shape,
    attendToEncoder: (query, index) => attend(query, layers[index]!.crossAttention),
  })
}

function getAttention(block: Weights, index: number, name: string): AttentionWeights {
  const getProjection = (projection: string): Layer => getUnbiasedLayer(block, `${index}.${name}.${projection}`)
  return {
    norm: getNorm(block, `${index}.layer_norm`),
    query: getProjection('q'),
    key: getProjection('k'),
    value: getProjection('v'),
    output: { weight: scaleToResidual(getProjection('o').weight) },
  }
}

function getFeedForward(block: Weights, index: number): FeedForwardWeights {
  const getProjection = (projection: string): Layer => getUnbiasedLayer(block, `${index}.DenseReluDense.${projection}`)
  return {
    norm: getNorm(block, `${index}.layer_norm`),
    gate: getProjection('wi_0'),
    // Scaling `up` is equivalent to scaling `down`, and also protects `down`'s input, which reaches 15,000.
    up: { weight: scaleToResidual(getProjection('wi_1').weight) },
    down: getProjection('wo'),
  }
}

function getNorm(weights: Weights, name: string): Norm {
  return { weight: weights(`${name}.weight`), epsilon: EPSILON * RESIDUAL_SCALE ** 2 }
}

/** The head comes from the adapter. Without one, its logits are 0 and the model only generates. */
function getPointerHead(weights: WeightFile, { d_model: width }: Config): Layer {
  if (weights.has('pointer.weight')) return getUnbiasedLayer(weights, 'pointer')
  return { weight: createWeight(new Float32Array(2 * width), [2, width]) }
}

function scaleToResidual({ shape, read }: Weight): Weight {
  const readScaled = (): Float32Array => {
    const values = read()
    for (let index = 0; index < values.length; index++) values[index]! *= RESIDUAL_SCALE
    return values
  }
  return { shape, read: readScaled }
}
