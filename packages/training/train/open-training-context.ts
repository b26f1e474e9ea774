import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { memoize } from 'es-toolkit'
import type { Engine } from '../../core/engine.ts'
import { createHeadLoader } from '../../heads/head-loader.ts'
import { computeModelFingerprint } from '../../models/files/fingerprint.ts'
import { openModels } from '../../models/models.ts'
import type { ModelSettings } from '../../models/settings.ts'
import { ENCODER_LOG_NAME, linkTrainingCache } from './cache-links.ts'
import { createCachedEncoders, type GetFingerprint } from './encoder-cache.ts'
import { createStateCache } from './state-cache.ts'
import type { TrainingContext } from './training-context.ts'

export type TrainingContextOptions = {
  engine: Engine
  settings: ModelSettings
  open: TrainingContext['open']
  cache: string
}

/** A training context that caches the models' outputs in the directory `cache`. */
export async function openTrainingContext({
  engine,
  settings,
  open,
  cache,
}: TrainingContextOptions): Promise<TrainingContext & { close(): Promise<void> }> {
  await mkdir(cache, { recursive: true, mode: 0o700 })
  const getModelFingerprint: GetFingerprint = memoize((model) => computeModelFingerprint(model, settings))
  // Hidden states are megabytes each and are not in the encoders' port, so they come from in-process models.
  const models = openModels({ settings, onProgress: engine.onProgress })
  return {
    engine: {
      ...engine,
      encoders: await createCachedEncoders(engine.encoders, join(cache, ENCODER_LOG_NAME), getModelFingerprint),
    },
    open: memoize(async (path) => {
      const { manifest } = await open(path)
      await linkTrainingCache(manifest.id, cache, engine)
      return { manifest }
    }),
    states: createStateCache(models, cache, getModelFingerprint),
    loadHead: createHeadLoader(settings),
    close: models.close,
  }
}
