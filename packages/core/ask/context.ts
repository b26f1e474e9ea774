import type { Engine } from '../engine.ts'
import type { DocumentSet } from './document-set.ts'

/** What a model call needs. `signal` is passed to every encoder call. */
export type EngineContext = { engine: Engine; signal?: AbortSignal }

/** What every step receives. A step also receives the results of the earlier ones: `query`, `retrieval`, `fusion`. */
export type AskContext = EngineContext & { documents: DocumentSet }
