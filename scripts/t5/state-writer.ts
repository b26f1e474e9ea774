import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { loadSettings } from '../../packages/local/settings.ts'
import { getFloats } from '../../packages/models/graph/session.ts'
import { loadModel } from '../../packages/models/load.ts'
import { definition } from '../../packages/models/t5/graphs.ts'
import { createPrompt } from '../../packages/models/t5/prompt.ts'
import { runEncoder } from '../../packages/models/t5/reader.ts'
import type { Request } from './list-requests.ts'

type StateWriter = AsyncDisposable & { writeStates(request: Request): Promise<void> }

/** Stores the T5 encoder's float16 states for each request as `t5-states/KEY.bin`, unless that file exists. */
export async function openStateWriter(directory: string): Promise<StateWriter> {
  const model = await loadModel(definition, { settings: loadSettings() })
  await mkdir(join(directory, 't5-states'), { recursive: true })
  return {
    async writeStates({ key, question, words }) {
      const path = join(directory, 't5-states', `${key}.bin`)
      if (existsSync(path)) return
      const { hidden } = await runEncoder(model, createPrompt(await model.tokenizer(), question, words).ids)
      await writeFile(path, new Uint8Array(Float16Array.from(getFloats(hidden)).buffer))
    },
    [Symbol.asyncDispose]: () => model.close(),
  }
}
