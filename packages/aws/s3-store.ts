import {
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  type S3ClientConfig,
} from '@aws-sdk/client-s3'
import pRetry from 'p-retry'
import type { ByteRange, PutCondition, Store, StoredObject, StoreEntry } from '../core/ports/store.ts'
import { getErrorMetadata, wrapAwsError } from './errors.ts'
import { readBody } from './read-body.ts'
import { openBucket } from './s3-bucket.ts'

const FIRST_BYTE = { offset: 0, length: 1 }

/** A store at `s3://bucket/prefix`, on AWS or on any server that has conditional writes. */
export function createS3Store(location: string, config?: S3ClientConfig): Store {
  const { client, name, prefix, hasCustomEndpoint, getObjectLocation } = openBucket(location, config)

  async function get(key: string, range?: ByteRange): Promise<StoredObject | undefined> {
    // HTTP has no empty range, and a server answers a malformed one with the whole object.
    const Range = range && `bytes=${range.offset}-${range.offset + Math.max(range.length, 1) - 1}`
    const command = new GetObjectCommand({ ...getObjectLocation(key), Range })
    async function readObject(): Promise<StoredObject> {
      const response = await client.send(command)
      return { bytes: (await readBody(response)).subarray(0, range?.length), version: response.ETag ?? '' }
    }
    try {
      // The SDK retries only until the headers arrive, so a truncated body is retried here.
      return await pRetry(readObject, {
        retries: 2,
        minTimeout: 0,
        shouldRetry: ({ error }) => getErrorMetadata(error).attempts === undefined,
      })
    } catch (error) {
      if (getErrorMetadata(error).name === 'NoSuchKey') return undefined
      if (getErrorMetadata(error).status === 416) return { bytes: new Uint8Array(), version: '' }
      throw error
    }
  }

  async function put(key: string, bytes: Uint8Array, condition?: PutCondition): Promise<string | undefined> {
    const IfMatch = condition && 'ifVersion' in condition ? condition.ifVersion : undefined
    const IfNoneMatch = condition && 'ifAbsent' in condition ? '*' : undefined
    // AWS rejects If-Match on a missing key, but MinIO writes it.
    if (IfMatch !== undefined && (await hasCustomEndpoint()) && !(await get(key, FIRST_BYTE))) return undefined
    const ContentType = key.endsWith('.json') ? 'application/json' : undefined
    const command = new PutObjectCommand({ ...getObjectLocation(key), Body: bytes, ContentType, IfMatch, IfNoneMatch })
    try {
      const { ETag } = await pRetry(() => client.send(command), {
        retries: 5,
        // A concurrent write to the key was in progress, and may still fail.
        shouldRetry: ({ error }) => getErrorMetadata(error).status === 409,
        minTimeout: 25,
        maxTimeout: 1_000,
        randomize: true,
      })
      return ETag
    } catch (error) {
      const { name, status, attempts = 1 } = getErrorMetadata(error)
      if (!condition || (status !== 412 && name !== 'NoSuchKey')) throw error
      // If the SDK retried after a lost response, the condition may have failed on this call's own write.
      return attempts > 1 ? getVersionIfEqual(key, bytes) : undefined
    }
  }

  async function getVersionIfEqual(key: string, bytes: Uint8Array): Promise<string | undefined> {
    const stored = await get(key)
    const isEqual = stored?.bytes.length === bytes.length && stored.bytes.every((byte, index) => byte === bytes[index])
    return isEqual ? stored.version : undefined
  }

  async function* list(keyPrefix: string, after?: string): AsyncGenerator<StoreEntry> {
    const request = { Bucket: name, Prefix: prefix + keyPrefix, StartAfter: after ? prefix + after : undefined }
    let ContinuationToken: string | undefined
    do {
      // XML can't represent every character that is valid in a key.
      const command = new ListObjectsV2Command({ ...request, ContinuationToken, EncodingType: 'url' })
      const page = await client.send(command).catch(throwUnavailable)
      for (const { Key = '', Size = 0, LastModified } of page.Contents ?? []) {
        const key = page.EncodingType === 'url' ? decodeURIComponent(Key.replaceAll('+', ' ')) : Key
        // A console's "create folder" leaves an empty object whose key ends in a slash.
        if (!key.endsWith('/')) yield { key: key.slice(prefix.length), size: Size, modified: LastModified! }
      }
      ContinuationToken = page.NextContinuationToken
    } while (ContinuationToken)
  }

  function throwUnavailable(error: unknown): never {
    throw wrapAwsError('store_unavailable', `The store at s3://${name}`, error)
  }

  return {
    get: (key, range) => get(key, range).catch(throwUnavailable),
    put: (key, bytes, condition) => put(key, bytes, condition).catch(throwUnavailable),
    list,
    async delete(key) {
      await client.send(new DeleteObjectCommand(getObjectLocation(key))).catch(throwUnavailable)
    },
  }
}
