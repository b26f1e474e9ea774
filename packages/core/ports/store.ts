export type StoredObject = {
  bytes: Uint8Array
  /** Changes whenever the object's bytes do. Only the version from a read without a range is valid for `put`. */
  version: string
}

export type StoreEntry = { key: string; size: number; modified: Date }
export type ByteRange = { offset: number; length: number }
export type PutCondition = { ifAbsent: true } | { ifVersion: string }

/** Objects under `/`-separated keys. An I/O error throws `store_unavailable`, and never appears as a missing key. */
export type Store = {
  /** A range that extends past the end of the object returns the bytes that exist. */
  get(key: string, range?: ByteRange): Promise<StoredObject | undefined>
  /** Writes atomically. Returns the new version, or undefined if `condition` fails. */
  put(key: string, bytes: Uint8Array, condition?: PutCondition): Promise<string | undefined>
  /** The keys that start with `prefix` and sort after `after`, in order, fetched lazily. */
  list(prefix: string, after?: string): AsyncIterable<StoreEntry>
  /** Deleting a missing key succeeds. */
  delete(key: string): Promise<void>
}
