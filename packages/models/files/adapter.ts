import { existsSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { crc32 } from 'node:zlib'
import { memoize } from 'es-toolkit'
import { CATALOG, type ModelName } from '../catalog.ts'

const SHIPPED_WEIGHTS_URL = new URL('../../../packages/heads/weights/', import.meta.url)

/** An optional file beside supplied weights, which replaces the shipped adapter. */
export const SUPPLIED_ADAPTER_FILE = 'adapter.safetensors'

/** Returns the path of the model's shipped low-rank adapter, if there is one. */
export function getAdapterPath(name: ModelName): string | undefined {
  const { adapter } = CATALOG[name]
  const path = adapter && fileURLToPath(new URL(adapter, SHIPPED_WEIGHTS_URL))
  return path && existsSync(path) ? path : undefined
}

export const getAdapterChecksum = memoize((name: ModelName): string | undefined => {
  const path = getAdapterPath(name)
  return path && crc32(readFileSync(path)).toString(16)
})
