import { createMatrix, dot, type Matrix } from '../../core/matrix.ts'
import type { ModelDefinition } from '../files/built.ts'
import { getFloats } from '../graph/session.ts'
import type { LoadedModel } from '../load.ts'
import { applyBert, BERT_FORMAT, type BertConfig, createBertFeeds, type InputFormat } from './bert.ts'
import { encodeByWord } from './tokenizer.ts'

/** As in its publisher's sentence-transformers settings. */
const MAX_TOKENS = 256

export const definition: ModelDefinition<BertConfig, 'encoder'> = {
  name: 'minilm',
  graphs: {
    encoder(graph, weights, config) {
      graph.output(
        'mean',
        graph.op('ReduceMean', [graph.widen(applyBert(graph, weights, config))], { axes: [1] }),
        'float32',
      )
    },
  },
}

/** Both embedding models are BERT, so only the control tokens of their formats differ. */
export async function embedTexts(
  model: LoadedModel<BertConfig, 'encoder'>,
  texts: string[],
  { start, end }: InputFormat = BERT_FORMAT,
): Promise<Matrix> {
  const tokenizer = await model.tokenizer()
  const rows: Float32Array[] = []
  for (const text of texts) {
    const ids = [
      tokenizer.getControlId(start),
      ...encodeByWord(tokenizer, text, MAX_TOKENS - 2),
      tokenizer.getControlId(end),
    ]
    const mean = getFloats((await model.run('encoder', createBertFeeds(ids))).mean)
    const length = Math.sqrt(dot(mean, mean))
    rows.push(mean.map((value) => value / length))
  }
  return createMatrix(rows, model.config.hidden_size)
}
