import { existsSync } from 'node:fs'
import { once } from 'es-toolkit'
import { type Encoders, TEXT_VECTOR_WIDTH } from '../core/ports/encoders.ts'
import type { OnProgress } from '../core/progress.ts'
import type { ModelName } from './catalog.ts'
import { getBuildDirectory } from './files/built.ts'
import { describeModels } from './files/describe.ts'
import { concatFloats } from './graph/weights.ts'
import { checkPlatform } from './platform.ts'
import { distributeItems } from './process/distribute-items.ts'
import { createModelProcess, type ModelProcess } from './process/model-process.ts'
import type { ModelSettings } from './settings.ts'

export type LocalEncoders = Encoders & { close(): Promise<void> }

/** Each worker costs a process and a copy of the two small models. */
const MAX_WORKERS = 4
/** One worker processes fewer texts in less time than another needs to load its model. */
const MIN_PARALLEL_TEXTS = 80

/**
 * Runs the models in child processes, because a run blocks its thread for up to seconds. The small text models run in
 * parallel workers, the last of which also has the text reader. T5, the multilingual models and the vision models
 * each have a process.
 */
export function createLocalEncoders(
  settings: ModelSettings,
  { onProgress }: { onProgress?: OnProgress } = {},
): LocalEncoders {
  // A model process would only report that it exited.
  checkPlatform()
  const workerCount = settings.device === 'cpu' ? Math.min(settings.threads, MAX_WORKERS) : 1
  const createWorker = (): ModelProcess =>
    createModelProcess({ settings, smallModelThreads: Math.floor(settings.threads / workerCount) }, onProgress)
  const workers = Array.from({ length: workerCount }, createWorker)
  const readerWorker = workers.at(-1)!
  const multilingualWorker = createWorker()
  const t5Worker = createWorker()
  const visionWorker = createWorker()

  // The first question is fastest if one worker loads the small models while another loads the reader.
  let hasRead = false
  const selectWorkers = (texts: readonly string[]): ModelProcess[] =>
    hasRead || texts.length >= MIN_PARALLEL_TEXTS ? workers : workers.slice(0, 1)
  // Only built models are preloaded, so that nothing is downloaded speculatively.
  const preloadModel = (name: ModelName, load: () => Promise<unknown>): void => {
    if (existsSync(getBuildDirectory(name, settings))) load().catch(() => {})
  }

  return {
    describe: async () => describeModels(settings),
    expectQuestion: once(() => {
      preloadModel('minilm', () => workers[0]!.call('embedTexts', { texts: [] }))
      preloadModel('reader', () => readerWorker.call('readTexts', { question: '', passages: [[]] }))
    }),
    async embedTexts({ texts }, options) {
      const batches = await distributeItems(selectWorkers(texts), texts, (worker, batch) =>
        worker.call('embedTexts', { texts: batch }, options),
      )
      return { values: concatFloats(batches.map((batch) => batch.values)), width: TEXT_VECTOR_WIDTH }
    },
    async rerank({ question, texts }, options) {
      const batches = await distributeItems(selectWorkers(texts), texts, (worker, batch) =>
        worker.call('rerank', { question, texts: batch }, options),
      )
      return concatFloats(batches)
    },
    embedMultilingual: (input, options) => multilingualWorker.call('embedMultilingual', input, options),
    rerankMultilingual: (input, options) => multilingualWorker.call('rerankMultilingual', input, options),
    async readTexts(input, options) {
      const readings = await readerWorker.call('readTexts', input, options)
      hasRead = true
      return readings
    },
    generateAnswer: (input, options) => t5Worker.call('generateAnswer', input, options),
    encodePage: (input, options) => visionWorker.call('encodePage', input, options),
    readPage: (input, options) => visionWorker.call('readPage', input, options),
    embedPage: (input, options) => visionWorker.call('embedPage', input, options),
    embedPageQuestion: (input, options) => visionWorker.call('embedPageQuestion', input, options),
    scorePage: (input, options) => visionWorker.call('scorePage', input, options),
    async close() {
      await Promise.all([...workers, multilingualWorker, t5Worker, visionWorker].map((worker) => worker.close()))
    },
  }
}
