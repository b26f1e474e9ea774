import { resolve } from 'node:path'
import { INDEX_TABLES_PREFIX } from '../core/collections/keys.ts'
import type { CollectionIndex } from '../core/ports/collection-index.ts'
import { createLazyIndex } from '../search/lazy-index.ts'

/** The index inside the store at `location`, which is a directory path or s3://bucket/prefix. */
export async function openCollectionIndex(location: string): Promise<CollectionIndex> {
  if (!location.startsWith('s3://')) return createLazyIndex({ uri: resolve(location, INDEX_TABLES_PREFIX) })
  return createLazyIndex((await import('../aws/s3-index-location.ts')).getS3IndexLocation(location))
}
