import { indexBytes } from '../core/indexing/index-document.ts'
import type { OnProgress } from '../core/progress.ts'
import { createLocalEngine } from '../local/engine.ts'
import { withInput } from '../local/read-input.ts'
import { openTrainingContext } from '../training/train/open-training-context.ts'
import type { TrainingContext } from '../training/train/training-context.ts'

/** Runs `callback` on a workbench with the local store and models. */
export async function withTrainingContext(
  { cache, onProgress }: { cache: string; onProgress?: OnProgress },
  callback: (context: TrainingContext) => Promise<void>,
): Promise<void> {
  const { engine, settings, close } = await createLocalEngine({}, { onProgress })
  const open: TrainingContext['open'] = (path) => withInput(path, (bytes, name) => indexBytes(bytes, engine, { name }))
  const context = await openTrainingContext({ engine, settings, open, cache })
  try {
    await callback(context)
  } finally {
    await Promise.all([close(), context.close()])
  }
}
