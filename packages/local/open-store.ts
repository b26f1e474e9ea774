import { PinpageError } from '../core/errors.ts'
import type { Store } from '../core/ports/store.ts'
import { withTrainingCacheDeletion } from '../training/train/cache-links.ts'
import { createDirectoryStore } from './directory-store.ts'

/** `location` is a directory path or s3://bucket/prefix. */
export async function openStore(location: string): Promise<Store> {
  return withTrainingCacheDeletion(await createStore(location))
}

async function createStore(location: string): Promise<Store> {
  if (location.startsWith('s3://')) return (await import('../aws/s3-store.ts')).createS3Store(location)
  if (!location.includes('://')) return createDirectoryStore(location)
  throw new PinpageError(
    'invalid_setting',
    'store must be a directory or s3://bucket/prefix; no other URL scheme is supported.',
  )
}
