import type { ModelSettings } from '../models/settings.ts'

/** For the commands that use only the models. The schemas load lazily, so that `--help` stays fast. */
export async function loadModelSettings(): Promise<ModelSettings> {
  const [{ readSettings }, { modelSettings }] = await Promise.all([
    import('../core/settings.ts'),
    import('../models/settings.ts'),
  ])
  return readSettings(modelSettings, process.env)
}
