import type { ModelDefinition } from '../files/built.ts'
import { applyFeedForward, applyRmsNorm, lookUpEmbeddings, reshapeValue } from '../graph/blocks.ts'
import {
  addKvCacheInput,
  applyCachedAttention,
  createKvCache,
  extendKvCache,
  type HeadShape,
} from '../graph/cached-attention.ts'
import { type Graph, TYPES, type Value, type Weights } from '../graph/graph.ts'
import { applyFusedLinears, applyLinear } from '../graph/linear.ts'
import { getUnbiasedLayer, scopeWeights } from '../graph/weights.ts'
import type { LoadedModel } from '../load.ts'
import { applyImageTower, type ImageTowerConfig } from '../vision/tower.ts'

type LlamaConfig = {
  hidden_size: number
  num_hidden_layers: number
  num_attention_heads: number
  num_key_value_heads: number
  head_dim: number
  rms_norm_eps: number
  rope_theta: number
}
export type Config = {
  image_token_id: number
  scale_factor: number
  vision_config: ImageTowerConfig
  text_config: LlamaConfig
}
export type SmolVlm = LoadedModel<Config, 'tile' | 'decoder'>

/** Sufficient for the maximum tile count, the longest question and the answer. */
const MAX_POSITIONS = 2048
/** A few of the decoder's tokens have a thousand times the magnitude of the rest. */
const KERNEL = 'rotated rows'

export const definition: ModelDefinition<Config, 'tile' | 'decoder'> = {
  name: 'smolvlm',
  graphs: { tile: defineTileEncoder, decoder: defineDecoder },
}

/** Returns the number of vectors along one side of a tile. */
export function getTileSide({ vision_config: vision, scale_factor: scale }: Config): number {
  return vision.image_size / vision.patch_size / scale
}

export function getHeadShape(config: LlamaConfig): HeadShape {
  const heads = config.num_key_value_heads
  return { heads, group: config.num_attention_heads / heads, width: config.head_dim }
}

function defineTileEncoder(graph: Graph, weights: Weights, config: Config): void {
  const patches = applyImageTower(graph, scopeWeights(weights, 'model.vision_model'), config.vision_config)
  const side = getTileSide(config)
  // Each square of scale x scale patches becomes one vector.
  const squares = graph.op('Transpose', [reshapeValue(graph, patches, side, config.scale_factor, side, -1)], {
    perm: [0, 2, 1, 3],
  })
  const projection = getUnbiasedLayer(weights, 'model.connector.modality_projection.proj')
  graph.output('vectors', applyLinear(graph, reshapeValue(graph, squares, 1, side * side, -1), projection, KERNEL))
}

/** Attends to two key-value caches: the page's, which questions share, and that of the subsequent tokens. */
function defineDecoder(
  graph: Graph,
  modelWeights: Weights,
  { text_config: config, image_token_id: imageId }: Config,
): void {
  const weights = scopeWeights(modelWeights, 'model.text_model')
  const shape = getHeadShape(config)
  const ids = graph.input('ids', [1, 'tokens'], 'int32')
  const mask = graph.input('mask', ['queries', 'keys'])
  const applyRotary = createRotaryEmbedding(graph, config)

  const isImage = graph.op('Equal', [ids, graph.constant('int32', [], () => Int32Array.of(imageId))])
  const vectors = graph.input('vectors', [1, 'tokens', config.hidden_size])
  const words = lookUpEmbeddings(graph, weights('embed_tokens.weight'), ids)
  let x = graph.op('Where', [reshapeValue(graph, isImage, 1, -1, 1), vectors, words])

  for (let index = 0; index < config.num_hidden_layers; index++) {
    const layer = scopeWeights(weights, `layers.${index}`)
    const applyNorm = (name: string): Value => applyRmsNorm(graph, x, layer(`${name}.weight`), config.rms_norm_eps)
    const projections = ['q', 'k', 'v'].map((part) => getUnbiasedLayer(layer, `self_attn.${part}_proj`))
    const [query, keys, values] = applyFusedLinears(graph, applyNorm('input_layernorm'), projections, KERNEL) as [
      Value,
      Value,
      Value,
    ]
    const recent = extendKvCache(graph, index, createKvCache(graph, applyRotary(keys), values, shape), shape)
    const scaled = graph.op('Mul', [applyRotary(query), graph.scalar(shape.width ** -0.5)])
    const attended = applyCachedAttention(
      graph,
      scaled,
      [addKvCacheInput(graph, `page.${index}`, shape), { ...recent, bias: mask }],
      shape,
    )
    x = graph.op('Add', [x, applyLinear(graph, attended, getUnbiasedLayer(layer, 'self_attn.o_proj'), KERNEL)])

    const [gate, up, down] = ['gate', 'up', 'down'].map((part) => getUnbiasedLayer(layer, `mlp.${part}_proj`))
    const block = { gate, up: up!, down: down!, activation: 'SiLU' } as const
    x = graph.op('Add', [x, applyFeedForward(graph, applyNorm('post_attention_layernorm'), block, KERNEL)])
  }
  const outputIndices = reshapeValue(graph, graph.input('outputs', [1, 'outputs'], 'int32'), -1)
  const selected = graph.op('Gather', [x, outputIndices], { axis: 1 })
  const normed = applyRmsNorm(graph, selected, weights('norm.weight'), config.rms_norm_eps)
  graph.output('logits', applyLinear(graph, normed, getUnbiasedLayer(modelWeights, 'lm_head'), KERNEL))
}

function createRotaryEmbedding(graph: Graph, { head_dim: width, rope_theta: theta }: LlamaConfig): (x: Value) => Value {
  const half = width / 2
  const getAngle = (index: number): number => Math.floor(index / half) * theta ** (-(index % half) / half)
  const tables = [Math.cos, Math.sin].map((wave) => {
    const read = (): Float32Array =>
      Float32Array.from({ length: MAX_POSITIONS * half }, (_, index) => wave(getAngle(index)))
    return graph.parameter({ shape: [MAX_POSITIONS, half], read })
  })
  const positions = graph.op('Cast', [graph.input('positions', [1, 'tokens'], 'int32')], { to: TYPES.int64 })
  return (x) => graph.op('ms.RotaryEmbedding', [x, positions, ...tables])
}
