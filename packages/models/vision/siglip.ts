import type { ModelDefinition } from '../files/built.ts'
import { applyAttention, applyLayerNorm, lookUpEmbeddings, selectToken } from '../graph/blocks.ts'
import type { Graph, Value, Weights } from '../graph/graph.ts'
import { applyFusedLinears, applyLinear } from '../graph/linear.ts'
import { createIdTensor, getFloats } from '../graph/session.ts'
import { getLayer, scopeWeights, splitWeight } from '../graph/weights.ts'
import type { LoadedModel } from '../load.ts'
import { decodeImage } from './raster.ts'
import { resampleImage } from './resample.ts'
import {
  addFeedForward,
  applyImageTower,
  applyTower,
  createImageFeeds,
  type ImageTowerConfig,
  TOWER_EPSILON,
  type TowerConfig,
} from './tower.ts'

type Config = { vision_config: ImageTowerConfig; text_config: TowerConfig }
type Siglip = LoadedModel<Config, 'image' | 'text'>

/** The text tower was trained on exactly this many tokens, including padding, and is pooled at the last. */
const TEXT_TOKENS = 64

export const definition: ModelDefinition<Config, 'image' | 'text'> = {
  name: 'siglip',
  graphs: {
    image(graph, weights, { vision_config: config }) {
      const patches = applyImageTower(graph, scopeWeights(weights, 'vision_model'), config)
      graph.output('vector', applyAttentionPooling(graph, patches, scopeWeights(weights, 'vision_model.head'), config))
    },
    text(graph, modelWeights, { text_config: config }) {
      const weights = scopeWeights(modelWeights, 'text_model')
      const ids = graph.input('ids', [1, TEXT_TOKENS], 'int32')
      const words = lookUpEmbeddings(graph, weights('embeddings.token_embedding.weight'), ids)
      const embedded = graph.op('Add', [words, graph.parameter(weights('embeddings.position_embedding.weight'))])
      const last = selectToken(graph, applyTower(graph, embedded, weights, config), -1)
      const normed = applyLayerNorm(graph, last, getLayer(weights, 'final_layer_norm'), TOWER_EPSILON)
      graph.output('vector', applyLinear(graph, normed, getLayer(weights, 'head'), 'float'))
    },
  },
}

/** One learned query attends to every patch. */
function applyAttentionPooling(graph: Graph, patches: Value, weights: Weights, config: TowerConfig): Value {
  const biases = splitWeight(weights('attention.in_proj_bias'), 3)
  const [query, ...keyValue] = splitWeight(weights('attention.in_proj_weight'), 3).map((weight, index) => ({
    weight,
    bias: biases[index],
  }))
  const probe = applyLinear(graph, graph.parameter(weights('probe')), query!)
  const attended = applyAttention(
    graph,
    [probe, ...applyFusedLinears(graph, patches, keyValue)],
    config.num_attention_heads,
  )
  return addFeedForward(
    graph,
    applyLinear(graph, attended, getLayer(weights, 'attention.out_proj')),
    weights,
    'layernorm',
  )
}

export async function embedPage(model: Siglip, image: Uint8Array): Promise<Float32Array> {
  const config = model.config.vision_config
  const square = resampleImage(await decodeImage(image), config.image_size, config.image_size, 'bicubic')
  return getFloats((await model.run('image', createImageFeeds(square, config))).vector)
}

export async function embedQuestion(model: Siglip, question: string): Promise<Float32Array> {
  const tokenizer = await model.tokenizer()
  const words = tokenizer.encode(question).slice(0, TEXT_TOKENS - 1)
  const ids = Array.from({ length: TEXT_TOKENS }, (_, index) => words[index] ?? tokenizer.getControlId('</s>'))
  return getFloats((await model.run('text', { ids: createIdTensor(ids) })).vector)
}
