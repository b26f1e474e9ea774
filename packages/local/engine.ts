import { createEngine, type Engine } from '../core/engine.ts'
import type { Encoders } from '../core/ports/encoders.ts'
import type { OnProgress } from '../core/progress.ts'
import { createOpener } from '../documents/opener.ts'
import { createHeadLoader } from '../heads/head-loader.ts'
import { createHeads } from '../heads/heads.ts'
import { createLanguageModel } from '../llm/language-model.ts'
import { createLocalEncoders } from '../models/encoders.ts'
import { openCollectionIndex } from './open-collection-index.ts'
import { openStore } from './open-store.ts'
import { loadSettings, type Settings } from './settings.ts'

export type LocalEngine = { engine: Engine; settings: Settings; close(): Promise<void> }

/** The engine with the local adapters. Models and parsers load lazily. */
export async function createLocalEngine(
  overrides: Partial<Settings> = {},
  { onProgress }: { onProgress?: OnProgress } = {},
): Promise<LocalEngine> {
  const settings = loadSettings(overrides)
  const languageModel = createLanguageModel(settings)
  const store = await openStore(settings.store)
  const collectionIndex = await openCollectionIndex(settings.store)
  const opener = createOpener(settings)
  const encoders: Encoders & { close?(): Promise<void> } = settings.endpoint
    ? (await import('../aws/sagemaker-encoders.ts')).createSageMakerEncoders(settings.endpoint)
    : createLocalEncoders(settings, { onProgress })
  // The native runtime opens a head in a tenth of the time that the wasm one takes.
  const heads = createHeads({
    runtime: async () => (await import('../models/graph/session.ts')).ort,
    load: createHeadLoader(settings),
  })
  return {
    engine: createEngine({ store, collectionIndex, opener, encoders, heads, languageModel, settings, onProgress }),
    settings,
    async close() {
      await Promise.all([opener.close(), encoders.close?.()])
    },
  }
}
