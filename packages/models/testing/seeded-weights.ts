import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { crc32 } from 'node:zlib'
import { getDirectoryName, type ModelName } from '../catalog.ts'
import { withLock } from '../files/lock.ts'
import { modelSettings } from '../settings.ts'
import {
  describePix2Struct,
  describeTinySiglip,
  describeTinySmolVlm,
  describeTinyT5,
  PIX2STRUCT_SIZES,
  SEEDED_TOKENIZER,
  type SeededModel,
} from './seeded-shapes.ts'

const SETS = {
  tiny: () => ({
    t5: describeTinyT5(),
    smolvlm: describeTinySmolVlm(),
    siglip: describeTinySiglip(),
    pix2struct: describePix2Struct(PIX2STRUCT_SIZES.tiny),
  }),
  'real-size': () => ({ pix2struct: describePix2Struct(PIX2STRUCT_SIZES.real) }),
}

/** Returns a directory for the `weights` setting with seeded models, written once for all tests. */
export async function ensureSeededWeights(set: keyof typeof SETS): Promise<string> {
  const models = Object.entries(SETS[set]()) as [ModelName, SeededModel][]
  const hash = createHash('sha256').update(JSON.stringify([models, SEEDED_TOKENIZER]))
  const digest = hash.update(await readFile(import.meta.filename)).digest('hex')
  const root = process.env.PINPAGE_MODELS || modelSettings.parse({}).models
  const directory = join(root, 'seeded', `${set}-${digest.slice(0, 8)}`)
  await withLock(directory, async () => {
    if (existsSync(directory)) return
    for (const [name, model] of models) await writeModel(join(`${directory}.draft`, getDirectoryName(name)), model)
    await rename(`${directory}.draft`, directory)
  })
  return directory
}

async function writeModel(directory: string, { config, shapes }: SeededModel): Promise<void> {
  await mkdir(directory, { recursive: true })
  await writeFile(join(directory, 'config.json'), JSON.stringify(config))
  await writeFile(join(directory, 'tokenizer.json'), JSON.stringify(SEEDED_TOKENIZER))
  const tensors = Object.entries(shapes).map(([name, shape]) => ({
    name,
    shape,
    dtype: 'F32',
    data: createSeededValues(name, shape),
  }))
  await writeFile(join(directory, 'model.safetensors'), encodeSafetensors(tensors))
}

/** The parts of a safetensors file, in order. */
export function encodeSafetensors(
  tensors: { name: string; shape: number[]; dtype: string; data: ArrayBufferView }[],
): Uint8Array[] {
  const header: Record<string, unknown> = { __metadata__: { format: 'pt' } }
  let offset = 0
  for (const { name, shape, dtype, data } of tensors) {
    header[name] = { dtype, shape, data_offsets: [offset, offset + data.byteLength] }
    offset += data.byteLength
  }
  const json = Buffer.from(JSON.stringify(header))
  const length = new Uint8Array(BigUint64Array.of(BigInt(json.length)).buffer)
  return [length, json, ...tensors.map(({ data }) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength))]
}

/** Uniform noise, scaled to keep activations near 1 so that every layer affects the output. */
export function createSeededValues(name: string, shape: number[]): Float32Array {
  const values = new Float32Array(shape.reduce((product, dimension) => product * dimension))
  const centre = shape.length === 1 && name.endsWith('weight') ? 1 : 0
  const isTable = /(embed_tokens|embedder|n_embedding|relative_attention_bias)\.weight/.test(name)
  // Pix2Struct leaves the scaling of attention to its query weights.
  const gain = name.endsWith('query.weight') ? 0.25 : 1
  const amplitude = shape.length === 1 ? 0.2 : isTable ? 1 : gain * Math.sqrt((3 * shape[0]!) / values.length)
  let state = crc32(name)
  for (let index = 0; index < values.length; index++) {
    state ^= state << 13
    state ^= state >>> 17
    state ^= state << 5
    values[index] = centre + (amplitude * state) / 2 ** 31
  }
  return values
}
