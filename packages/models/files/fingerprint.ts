import { createHash } from 'node:crypto'
import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { compact } from 'es-toolkit'
import { PinpageError } from '../../core/errors.ts'
import { CATALOG, getDirectoryName, type ModelName } from '../catalog.ts'
import type { ModelSettings, Precision } from '../settings.ts'
import { getAdapterChecksum, SUPPLIED_ADAPTER_FILE } from './adapter.ts'

export function getPrecision({ precision, device }: ModelSettings): Precision {
  if (device === 'cuda' && precision === 'int8') {
    // The CUDA provider has no kernels for the int8 operators, and would silently run them on the CPU.
    throw new PinpageError('invalid_setting', 'PINPAGE_PRECISION must be fp16 or fp32 on cuda, received int8.')
  }
  return precision ?? (device === 'cuda' ? 'fp16' : 'int8')
}

/** Returns the model's subdirectory of the `weights` directory, if it exists. */
export function getSuppliedDirectory(name: ModelName, { weights }: ModelSettings): string | undefined {
  if (weights === undefined) return undefined
  if (!existsSync(weights))
    throw new PinpageError('invalid_setting', `The weights directory ${weights} does not exist.`)
  const directory = join(weights, getDirectoryName(name))
  return existsSync(directory) ? directory : undefined
}

/** Identifies all that determines a model's output. Supplied files count by size and mtime, as hashing takes seconds. */
export function computeModelFingerprint(name: ModelName, settings: ModelSettings): string {
  const { revision, graphVersion, files } = CATALOG[name]
  const supplied = getSuppliedDirectory(name, settings)
  const source = supplied ? `own${hashFileMetadata(supplied, Object.keys(files))}` : revision.slice(0, 8)
  return compact([name, source, getAdapterChecksum(name), getPrecision(settings), graphVersion]).join('-')
}

function hashFileMetadata(directory: string, requiredFiles: string[]): string {
  const hasAdapter = existsSync(join(directory, SUPPLIED_ADAPTER_FILE))
  const metadata = (hasAdapter ? [...requiredFiles, SUPPLIED_ADAPTER_FILE] : requiredFiles)
    .map((file) => statSync(join(directory, file), { throwIfNoEntry: false }))
    .map((file) => [file?.size, file?.mtimeMs])
  return createHash('sha256').update(JSON.stringify(metadata)).digest('hex').slice(0, 12)
}
