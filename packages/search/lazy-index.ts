import { once } from 'es-toolkit'
import { PinpageError } from '../core/errors.ts'
import type { CollectionIndex } from '../core/ports/collection-index.ts'
import type { IndexLocation } from './lance-index.ts'

/** Loads LanceDB's binary on the first call, since most commands never need it. */
export function createLazyIndex(location: IndexLocation): CollectionIndex {
  const loadIndex = once(async () => {
    // LanceDB writes warnings to stderr about conditions that this package handles.
    process.env.LANCEDB_LOG ??= 'off'
    const { createLanceIndex } = await import('./lance-index.ts').catch((cause: unknown) => {
      const message = `The collection index needs the optional dependency @lancedb/lancedb-${process.platform}-${process.arch}*, which failed to load.`
      throw new PinpageError('internal', message, { cause, retryable: false })
    })
    return createLanceIndex(location)
  })
  return {
    createTable: async (input) => (await loadIndex()).createTable(input),
    addRows: async (input) => (await loadIndex()).addRows(input),
    removeDocuments: async (input) => (await loadIndex()).removeDocuments(input),
    listDocuments: async (input) => (await loadIndex()).listDocuments(input),
    search: async (input) => (await loadIndex()).search(input),
    optimize: async (input) => (await loadIndex()).optimize(input),
  }
}
