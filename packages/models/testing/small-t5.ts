// FLAN-T5 small as supplied weights for the T5 reader: the real tokenizer and architecture, at a tenth of the size.

import { existsSync } from 'node:fs'
import { link, mkdir, rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { range } from 'es-toolkit'
import { readSettings } from '../../core/settings.ts'
import { CATALOG, getDirectoryName } from '../catalog.ts'
import { SUPPLIED_ADAPTER_FILE } from '../files/adapter.ts'
import { downloadFile } from '../files/download.ts'
import { withLock } from '../files/lock.ts'
import { openSafetensors } from '../files/safetensors.ts'
import { toFloat16 } from '../graph/float16.ts'
import { modelSettings } from '../settings.ts'
import { createSeededValues, encodeSafetensors } from './seeded-weights.ts'

const REVISION = '0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab'
const FILES = {
  'config.json': { size: 1_401, sha256: '439aa0fecf5a5546a1def68b1fc45e538e2c94528ce805378daf091e2bf6e4de' },
  'tokenizer.json': CATALOG.t5.files['tokenizer.json'],
  'model.safetensors': {
    size: 307_867_048,
    sha256: '495fa51e204676f1a857a9fc13c4c89f3f5ba9f480b898cebca02add25e6d749',
  },
}
const WIDTH = 512
const ADAPTER_RANK = 2

/** Returns two directories for the `weights` setting: one without an adapter, and one with a seeded adapter. */
export async function ensureSmallT5(): Promise<{ plain: string; adapted: string }> {
  const { models, hubEndpoint, hubToken } = readSettings(modelSettings, process.env)
  const root = join(models, 'seeded', `flan-t5-small-${REVISION.slice(0, 8)}`)
  await withLock(root, async () => {
    if (existsSync(root)) return
    const staging = `${root}.draft`
    const [plain, adapted] = ['plain', 'adapted'].map((name) => join(staging, name, getDirectoryName('t5'))) as [
      string,
      string,
    ]
    await rm(staging, { recursive: true, force: true })
    for (const directory of [plain, adapted]) await mkdir(directory, { recursive: true })
    for (const [file, pin] of Object.entries(FILES)) {
      const url = `${hubEndpoint.replace(/\/+$/, '')}/google/flan-t5-small/resolve/${REVISION}/${file}`
      await downloadFile({ url, path: join(plain, file), pin, token: hubToken })
      await link(join(plain, file), join(adapted, file))
    }
    await writeFile(join(adapted, SUPPLIED_ADAPTER_FILE), createSeededAdapter(join(plain, 'model.safetensors')))
    await rename(staging, root)
  })
  return { plain: join(root, 'plain'), adapted: join(root, 'adapted') }
}

/** Changes every kind of linear layer, slightly enough that the model still answers. */
function createSeededAdapter(weightsPath: string): Uint8Array[] {
  const weights = openSafetensors(weightsPath)
  const projections = [
    ...['SelfAttention', 'EncDecAttention'].flatMap((block) => ['q', 'k', 'v', 'o'].map((name) => `${block}.${name}`)),
    ...['wi_0', 'wi_1', 'wo'].map((name) => `DenseReluDense.${name}`),
  ]
  const layers = ['encoder.block.0', 'encoder.block.5', 'decoder.block.0', 'decoder.block.5']
    .flatMap((block) => range(3).flatMap((index) => projections.map((name) => `${block}.layer.${index}.${name}`)))
    .filter((layer) => weights.has(`${layer}.weight`))
  const createTensor = (name: string, shape: number[], scale = 1) => {
    const data = toFloat16(createSeededValues(name, shape).map((value) => scale * value))
    return { name, shape, dtype: 'F16', data }
  }
  return encodeSafetensors([
    ...layers.flatMap((layer) => {
      const [outputs, inputs] = weights(`${layer}.weight`).shape as [number, number]
      return [
        createTensor(`${layer}.down`, [ADAPTER_RANK, inputs]),
        createTensor(`${layer}.up`, [outputs, ADAPTER_RANK], 0.3),
      ]
    }),
    createTensor('pointer.weight', [2, WIDTH], 10),
  ])
}
