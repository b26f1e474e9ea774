import type { ModelDefinition } from '../files/built.ts'
import { applyLinear } from '../graph/linear.ts'
import { getLayer, scopeWeights } from '../graph/weights.ts'
import { applyBert, type BertConfig } from './bert.ts'
import { definition as minilm } from './minilm.ts'

export const embedderDefinition: ModelDefinition<BertConfig, 'encoder'> = { ...minilm, name: 'multilingual' }

/** XLM-RoBERTa's classifier, which has its own dense layer in place of BERT's pooler. */
export const rerankerDefinition: ModelDefinition<BertConfig, 'encoder'> = {
  name: 'multirank',
  graphs: {
    encoder(graph, weights, config) {
      const first = applyBert(graph, scopeWeights(weights, 'roberta'), config, { firstOnly: true })
      const pooled = graph.op('Tanh', [applyLinear(graph, first, getLayer(weights, 'classifier.dense'), 'float')])
      graph.output('logit', applyLinear(graph, pooled, getLayer(weights, 'classifier.out_proj'), 'float'))
    },
  },
}
