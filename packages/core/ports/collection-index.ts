/** One row summarises a document, and each of its passages has another. Terms are separated by spaces. */
export type IndexRow =
  | { document: string; documentTerms: string; fingerprint: string }
  | { document: string; passageTerms: string; vector: Int8Array }

export type IndexQuery =
  | { field: 'documentTerms' | 'passageTerms'; terms: string[]; requiresAllTerms?: boolean; rowLimit: number }
  | { field: 'vector'; vector: Float32Array; rowLimit: number }

export type IndexEntry = { document: string; fingerprint: string }

/**
 * Full-text and vector search, with one table for each tenant. Each method takes and returns one serialisable value,
 * so that it can be called remotely. Any number of processes may call it at once.
 * A table that is missing or damaged throws `not_found`, and an I/O error throws `store_unavailable`.
 */
export type CollectionIndex = {
  /** Creates an empty table, unless an intact one exists. `replace` discards that one too. */
  createTable(input: { tenant: string; replace?: boolean }): Promise<void>
  /** Appends atomically. A duplicate row wastes space, and changes no result. */
  addRows(input: { tenant: string; rows: IndexRow[] }): Promise<void>
  /** Returns the number of removed rows. */
  removeDocuments(input: { tenant: string; ids: string[] }): Promise<number>
  /** The documents that have a summary row, among `ids` or among those whose id starts with `idPrefix`. */
  listDocuments(input: { tenant: string; ids?: string[]; idPrefix?: string }): Promise<IndexEntry[]>
  /** For each query, the distinct documents of its best rows, best first. `ids` restricts them. */
  search(input: { tenant: string; ids?: string[]; queries: IndexQuery[] }): Promise<string[][]>
  /** Indexes the appended rows, if they are many enough to slow a query. `purge` erases removed rows from all files. */
  optimize(input: { tenant: string; purge?: boolean }): Promise<void>
}
