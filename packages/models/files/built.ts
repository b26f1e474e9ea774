import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { OnProgress } from '../../core/progress.ts'
import type { ModelName } from '../catalog.ts'
import type { Graph, WeightFile } from '../graph/graph.ts'
import type { ModelSettings } from '../settings.ts'
import { computeCrc32 } from './checksum.ts'
import { computeModelFingerprint } from './fingerprint.ts'

export type ModelContext = { settings: ModelSettings; onProgress?: OnProgress }

/** Defines a model's graphs from its published weights and `config.json`. */
export type ModelDefinition<Config, Part extends string> = {
  name: ModelName
  graphs: Record<Part, (graph: Graph, weights: WeightFile, config: Config) => void>
}

/** Holds the CRC-32 of every other file of a build. */
export const MANIFEST = 'manifest.json'
export const TOKENIZER_FILE = 'packed-tokenizer.json'

export function getBuildDirectory(name: ModelName, settings: ModelSettings): string {
  return join(settings.models, 'built', computeModelFingerprint(name, settings))
}

export async function isValidBuild(directory: string): Promise<boolean> {
  try {
    const checksums = Object.entries(await readJson<Record<string, number>>(directory, MANIFEST))
    const matches = await Promise.all(
      checksums.map(async ([file, checksum]) => checksum === (await computeCrc32(join(directory, file)))),
    )
    return checksums.some(([file]) => file === TOKENIZER_FILE) && !matches.includes(false)
  } catch {
    return false
  }
}

export async function readJson<Value>(directory: string, file: string): Promise<Value> {
  return JSON.parse(await readFile(join(directory, file), 'utf8'))
}
