import { existsSync } from 'node:fs'
import { CATALOG, MODEL_NAMES, type ModelName } from './catalog.ts'
import { MODEL_DEFINITIONS } from './definitions.ts'
import { getBuildDirectory, isValidBuild, type ModelContext, type ModelDefinition } from './files/built.ts'
import { ensureBuilt } from './files/ensure-built.ts'
import { computeModelFingerprint, getSuppliedDirectory } from './files/fingerprint.ts'
import type { ModelSettings } from './settings.ts'

export type ModelState = {
  name: ModelName
  role: string
  licence: string
  /** The repository, or the directory that the user supplied. */
  source: string
  recipe: string
  /** Unknown for a model whose files have no pin. */
  downloadBytes?: number
  state: 'ready' | 'damaged' | 'not pulled'
}

export function listModels(settings: ModelSettings): Promise<ModelState[]> {
  const getModelState = async (name: ModelName): Promise<ModelState> => {
    const { role, licence, repository, files } = CATALOG[name]
    const directory = getBuildDirectory(name, settings)
    return {
      name,
      role,
      licence,
      source: getSuppliedDirectory(name, settings) ?? repository,
      recipe: computeModelFingerprint(name, settings),
      downloadBytes: files['model.safetensors']?.size,
      state: (await isValidBuild(directory)) ? 'ready' : existsSync(directory) ? 'damaged' : 'not pulled',
    }
  }
  return Promise.all(MODEL_NAMES.map(getModelState))
}

/** Downloads and builds a model without loading it, so a machine with no GPU can build for one. */
export function pullModel(name: ModelName, context: ModelContext): Promise<string> {
  return ensureBuilt(MODEL_DEFINITIONS[name] as ModelDefinition<never, string>, context)
}
