import { applyAttention, applyFeedForward, applyResidualNorm, lookUpEmbeddings, selectToken } from '../graph/blocks.ts'
import type { Graph, Value, Weights } from '../graph/graph.ts'
import { applyFusedLinears, applyLinear } from '../graph/linear.ts'
import { createIdTensor, type Tensors } from '../graph/session.ts'
import { getLayer, scopeWeights } from '../graph/weights.ts'

export type BertConfig = {
  hidden_size: number
  num_hidden_layers: number
  num_attention_heads: number
  layer_norm_eps: number
}

/** How a model's input is delimited. `separator` is between the two texts of a pair. */
export type InputFormat = { start: string; separator: string[]; end: string; firstPosition: number; typeCount: number }

export const BERT_FORMAT: InputFormat = {
  start: '[CLS]',
  separator: ['[SEP]'],
  end: '[SEP]',
  firstPosition: 0,
  typeCount: 2,
}
/** RoBERTa counts positions from one past its padding id. */
export const ROBERTA_FORMAT: InputFormat = {
  start: '<s>',
  separator: ['</s>', '</s>'],
  end: '</s>',
  firstPosition: 2,
  typeCount: 1,
}

/** BERT or RoBERTa. With `firstOnly`, the last layer computes only the first token, which is all a classifier reads. */
export function applyBert(graph: Graph, weights: Weights, config: BertConfig, { firstOnly = false } = {}): Value {
  const embed = (table: string, input: string): Value =>
    lookUpEmbeddings(
      graph,
      weights(`embeddings.${table}_embeddings.weight`),
      graph.input(input, [1, 'tokens'], 'int32'),
    )
  const words = graph.op('Add', [embed('word', 'ids'), embed('token_type', 'types')])
  const norm = getLayer(weights, 'embeddings.LayerNorm')
  let x = applyResidualNorm(graph, words, embed('position', 'positions'), norm, config.layer_norm_eps)
  for (let index = 0; index < config.num_hidden_layers; index++) {
    const isLast = index === config.num_hidden_layers - 1
    x = applyBertLayer(graph, x, scopeWeights(weights, `encoder.layer.${index}`), config, firstOnly && isLast)
  }
  return x
}

function applyBertLayer(graph: Graph, input: Value, weights: Weights, config: BertConfig, firstOnly: boolean): Value {
  const [query, ...keyValue] = ['query', 'key', 'value'].map((part) => getLayer(weights, `attention.self.${part}`))
  const x = firstOnly ? selectToken(graph, input, 0) : input
  const projected = firstOnly
    ? [applyLinear(graph, x, query!), ...applyFusedLinears(graph, input, keyValue)]
    : applyFusedLinears(graph, x, [query!, ...keyValue])
  const attended = applyAttention(graph, projected, config.num_attention_heads)
  const attentionOutput = applyLinear(graph, attended, getLayer(weights, 'attention.output.dense'), 'plain')
  const y = applyResidualNorm(
    graph,
    attentionOutput,
    x,
    getLayer(weights, 'attention.output.LayerNorm'),
    config.layer_norm_eps,
  )
  const [up, down] = [getLayer(weights, 'intermediate.dense'), getLayer(weights, 'output.dense')]
  const transformed = applyFeedForward(graph, y, { up, down, activation: 'ms.Gelu' })
  return applyResidualNorm(graph, transformed, y, getLayer(weights, 'output.LayerNorm'), config.layer_norm_eps)
}

/** Tokens from `secondFrom` on are of the second type. */
export function createBertFeeds(ids: number[], { secondFrom = Infinity, firstPosition = 0 } = {}): Tensors {
  return {
    ids: createIdTensor(ids),
    types: createIdTensor(ids.map((_, index) => (index < secondFrom ? 0 : 1))),
    positions: createIdTensor(ids.map((_, index) => firstPosition + index)),
  }
}
