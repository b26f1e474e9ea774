import type { Matrix } from '../../core/matrix.ts'
import type { Span } from '../../core/page.ts'
import type { TextReading } from '../../core/ports/encoders.ts'
import type { ModelDefinition } from '../files/built.ts'
import { applyLinear } from '../graph/linear.ts'
import { getFloats } from '../graph/session.ts'
import { getLayer, scopeWeights } from '../graph/weights.ts'
import type { LoadedModel } from '../load.ts'
import { applyBert, type BertConfig, createBertFeeds, ROBERTA_FORMAT } from './bert.ts'

// In tokens, as the model was trained.
const WINDOW = 384
const OVERLAP = 128
const MAX_QUESTION_TOKENS = 96
/** The logit of a word that the model doesn't receive. */
export const MASKED_LOGIT = -1e4

export const definition: ModelDefinition<BertConfig, 'encoder'> = {
  name: 'reader',
  graphs: {
    encoder(graph, weights, config) {
      const hidden = applyBert(graph, scopeWeights(weights, 'roberta'), config)
      graph.output('hidden', hidden)
      graph.output('logits', applyLinear(graph, hidden, getLayer(weights, 'qa_outputs'), 'float'))
    },
  },
}

/** Returns a passage's logits, and the last hidden state of the window with the lowest no-answer logit. */
export async function readText(
  model: LoadedModel<BertConfig, 'encoder'>,
  question: string,
  words: string[],
): Promise<TextReading & { hidden: Matrix }> {
  const tokenizer = await model.tokenizer()
  const end = tokenizer.getControlId('</s>')
  const questionIds = tokenizer.encode(question.trim().replace(/\s+/g, ' ')).slice(0, MAX_QUESTION_TOKENS)
  const prefix = [tokenizer.getControlId('<s>'), ...questionIds, end, end]
  const pieces = words.map((word, index) => tokenizer.encodeWord(index === 0 ? word : ` ${word}`))
  const tokens = pieces.flat()
  const wordIndices = pieces.flatMap((ids, word) => ids.map(() => word))

  const starts = new Float32Array(words.length).fill(MASKED_LOGIT)
  const ends = starts.slice()
  let best: { none: number; hidden: Matrix } | undefined
  for (const { from, to, owned } of generateWindows(tokens.length, WINDOW - prefix.length - 1)) {
    const ids = [...prefix, ...tokens.slice(from, to), end]
    const outputs = await model.run('encoder', createBertFeeds(ids, { firstPosition: ROBERTA_FORMAT.firstPosition }))
    const logits = getFloats(outputs.logits)
    for (let token = owned.from; token < owned.to; token++) {
      const [word, row] = [wordIndices[token]!, prefix.length + token - from]
      starts[word] = Math.max(starts[word]!, logits[2 * row]!)
      ends[word] = Math.max(ends[word]!, logits[2 * row + 1]!)
    }
    const none = logits[0]! + logits[1]!
    if (!best || none < best.none) {
      best = { none, hidden: { values: getFloats(outputs.hidden), width: model.config.hidden_size } }
    }
  }
  return { starts, ends, ...best! }
}

/** Each token is owned by one window: of two that share it, the one where it is further from the edge. */
export function* generateWindows(length: number, size: number): Generator<Span & { owned: Span }> {
  for (let from = 0; ; from += size - OVERLAP) {
    const to = Math.min(from + size, length)
    yield { from, to, owned: { from: from && from + OVERLAP / 2, to: to === length ? to : to - OVERLAP / 2 } }
    if (to === length) return
  }
}
