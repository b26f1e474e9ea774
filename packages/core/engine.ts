import { LRUCache } from 'lru-cache'
import { PinpageError } from './errors.ts'
import type { Mode } from './modes.ts'
import type { CollectionIndex } from './ports/collection-index.ts'
import type { Encoders } from './ports/encoders.ts'
import type { Heads } from './ports/heads.ts'
import type { LanguageModel } from './ports/language-model.ts'
import type { DocumentOpener } from './ports/opener.ts'
import type { Store } from './ports/store.ts'
import type { OnProgress } from './progress.ts'
import type { EngineSettings } from './settings.ts'

export type Adapters = {
  /** The whole store. The engine accesses only its tenant's prefix. */
  store: Store
  opener: DocumentOpener
  encoders: Encoders
  heads: Heads
  /** Only if the user has configured one. */
  languageModel?: LanguageModel
  collectionIndex: CollectionIndex
  settings: EngineSettings
  onProgress?: OnProgress
}

export type Engine = Adapters & {
  tenant: string
  /** An LRU cache of decoded features by store key. A key's content is immutable, so entries need no invalidation. */
  memory: LRUCache<string, object>
}

/** The tenant of the command line and the library. */
export const LOCAL_TENANT = 'local'
/** The tenant of a server without keys. Every account on the machine can reach it, so it isn't `LOCAL_TENANT`. */
export const KEYLESS_TENANT = 'serve'

const MEMORY_CACHE_BYTES = 64_000_000

export function createEngine(adapters: Adapters): Engine {
  return { ...adapters, tenant: LOCAL_TENANT, memory: new LRUCache({ maxSize: MEMORY_CACHE_BYTES }) }
}

export function withTenant(engine: Engine, tenant: string): Engine {
  return { ...engine, tenant }
}

export function checkModeIsAvailable(mode: Mode | undefined, { languageModel }: Engine): void {
  if (mode !== 'reason' || languageModel) return
  throw new PinpageError(
    'invalid_request',
    'Mode "reason" needs a language model, and none is configured. Set PINPAGE_LLM_URL, or use mode "auto".',
  )
}
