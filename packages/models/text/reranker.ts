import type { ModelDefinition } from '../files/built.ts'
import { applyLinear } from '../graph/linear.ts'
import { getFloats } from '../graph/session.ts'
import { getLayer, scopeWeights } from '../graph/weights.ts'
import type { LoadedModel } from '../load.ts'
import { applyBert, BERT_FORMAT, type BertConfig, createBertFeeds, type InputFormat } from './bert.ts'
import { encodeByWord } from './tokenizer.ts'

const MAX_TOKENS = 512
const MAX_QUESTION_TOKENS = 128

export const definition: ModelDefinition<BertConfig, 'encoder'> = {
  name: 'reranker',
  graphs: {
    encoder(graph, weights, config) {
      const first = applyBert(graph, scopeWeights(weights, 'bert'), config, { firstOnly: true })
      const pooled = graph.op('Tanh', [applyLinear(graph, first, getLayer(weights, 'bert.pooler.dense'), 'float')])
      graph.output('logit', applyLinear(graph, pooled, getLayer(weights, 'classifier'), 'float'))
    },
  },
}

export async function rerankTexts(
  model: LoadedModel<BertConfig, 'encoder'>,
  question: string,
  texts: string[],
  { start, separator, end, firstPosition, typeCount }: InputFormat = BERT_FORMAT,
): Promise<Float32Array> {
  const tokenizer = await model.tokenizer()
  const { getControlId } = tokenizer
  const prefix = [
    getControlId(start),
    ...encodeByWord(tokenizer, question, MAX_QUESTION_TOKENS),
    ...separator.map(getControlId),
  ]
  const layout = { firstPosition, secondFrom: typeCount > 1 ? prefix.length : Infinity }
  const logits = new Float32Array(texts.length)
  for (const [index, text] of texts.entries()) {
    const ids = [...prefix, ...encodeByWord(tokenizer, text, MAX_TOKENS - prefix.length - 1), getControlId(end)]
    logits[index] = getFloats((await model.run('encoder', createBertFeeds(ids, layout))).logit)[0]!
  }
  return logits
}
