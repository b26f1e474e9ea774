import pLimit from 'p-limit'
import type { Matrix } from '../core/matrix.ts'
import type { CallOptions, Encoders, TextReading } from '../core/ports/encoders.ts'
import { MODEL_DEFINITIONS } from './definitions.ts'
import type { ModelContext } from './files/built.ts'
import { describeModels } from './files/describe.ts'
import { createLazy } from './lazy.ts'
import { bindSignal, loadModel } from './load.ts'
import * as pix2struct from './pix2struct/reader.ts'
import * as smolvlm from './smolvlm/reader.ts'
import { generateAnswer } from './t5/reader.ts'
import { ROBERTA_FORMAT } from './text/bert.ts'
import { embedTexts } from './text/minilm.ts'
import { readText } from './text/reader.ts'
import { rerankTexts } from './text/reranker.ts'
import { embedPage, embedQuestion } from './vision/siglip.ts'

export type Models = Encoders & {
  /** The text reader's last hidden state, a row for each token. */
  computeTextStates(input: { question: string; words: string[] }): Promise<Matrix>
  /** The last hidden state of Pix2Struct's encoder, a row for each patch. */
  computePageStates(input: { question: string; image: Uint8Array }, options?: CallOptions): Promise<Matrix>
  close(): Promise<void>
}

/**
 * Opens the models in the calling thread, which each run blocks.
 * `smallModelThreads` is for MiniLM and the reranker, whose runs are too short to parallelise well.
 */
export function openModels(context: ModelContext, smallModelThreads: number = context.settings.threads): Models {
  const { settings } = context
  const smallContext = { ...context, settings: { ...settings, threads: smallModelThreads } }
  const models = {
    minilm: createLazy(() => loadModel(MODEL_DEFINITIONS.minilm, smallContext)),
    reranker: createLazy(() => loadModel(MODEL_DEFINITIONS.reranker, smallContext)),
    multilingual: createLazy(() => loadModel(MODEL_DEFINITIONS.multilingual, context)),
    multirank: createLazy(() => loadModel(MODEL_DEFINITIONS.multirank, context)),
    reader: createLazy(() => loadModel(MODEL_DEFINITIONS.reader, context)),
    t5: createLazy(() => loadModel(MODEL_DEFINITIONS.t5, context)),
    smolvlm: createLazy(() => loadModel(MODEL_DEFINITIONS.smolvlm, context)),
    siglip: createLazy(() => loadModel(MODEL_DEFINITIONS.siglip, context)),
    pix2struct: createLazy(() => loadModel(MODEL_DEFINITIONS.pix2struct, context)),
    pageScorer: createLazy(async () => (await import('./scorer/scorer.ts')).openScorer(context)),
  }
  const pageReaders = {
    smolvlm: createLazy(async () => smolvlm.createPageReader(await models.smolvlm(), settings.pageCacheMb * 1e6)),
    pix2struct: createLazy(async () => pix2struct.createPageReader(await models.pix2struct())),
  }
  const computePageStates: Models['computePageStates'] = async ({ question, image }, options) =>
    pix2struct.computePageStates(bindSignal(await models.pix2struct(), options), question, image)
  // Otherwise the first answer's decoding would wait for the encoder runs of all concurrent calls.
  const enqueueGeneration = pLimit(1)

  return {
    describe: async () => describeModels(settings),
    embedTexts: async ({ texts }, options) => embedTexts(bindSignal(await models.minilm(), options), texts),
    rerank: async ({ question, texts }, options) =>
      rerankTexts(bindSignal(await models.reranker(), options), question, texts),
    embedMultilingual: async ({ texts }, options) =>
      embedTexts(bindSignal(await models.multilingual(), options), texts, ROBERTA_FORMAT),
    rerankMultilingual: async ({ question, texts }, options) =>
      rerankTexts(bindSignal(await models.multirank(), options), question, texts, ROBERTA_FORMAT),
    async readTexts({ question, passages }, options) {
      const readings: TextReading[] = []
      for (const words of passages) {
        const { hidden, ...reading } = await readText(bindSignal(await models.reader(), options), question, words)
        readings.push(reading)
      }
      return readings
    },
    generateAnswer: ({ question, words }, options) =>
      enqueueGeneration(async () => generateAnswer(bindSignal(await models.t5(), options), question, words)),
    encodePage: async ({ reader, image }, options) => (await pageReaders[reader]()).encode(image, options),
    readPage: async ({ reader, features, question, options }, callOptions) =>
      (await pageReaders[reader]()).read(features, question, options, callOptions),
    embedPage: async ({ image }, options) => embedPage(bindSignal(await models.siglip(), options), image),
    embedPageQuestion: async ({ question }, options) =>
      embedQuestion(bindSignal(await models.siglip(), options), question),
    async scorePage(input, options) {
      const states = await computePageStates(input, options)
      return (await models.pageScorer()).score(states)
    },
    computeTextStates: async ({ question, words }) => (await readText(await models.reader(), question, words)).hidden,
    computePageStates,
    async close() {
      for (const reader of Object.values(pageReaders)) await reader.take()
      for (const model of Object.values(models)) await (await model.take())?.close()
    },
  }
}
