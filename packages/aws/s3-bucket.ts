import { S3Client, type S3ClientConfig } from '@aws-sdk/client-s3'
import { encodeUtf8 } from '../core/bytes.ts'
import { PinpageError } from '../core/errors.ts'
import { REQUEST_TIMEOUTS } from './errors.ts'

export type Bucket = {
  client: S3Client
  name: string
  /** Empty, or ending in `/`. */
  prefix: string
  /** Whether the endpoint is an S3-compatible server, such as MinIO or R2. */
  hasCustomEndpoint(): Promise<boolean>
  /** The SDK's parameters for a store key. */
  getObjectLocation(key: string): { Bucket: string; Key: string }
}

const MAX_KEY_BYTES = 1024

/** `location` is `s3://bucket` or `s3://bucket/prefix`. Without `config`, the SDK's own variables and files apply. */
export function openBucket(location: string, config: S3ClientConfig = {}): Bucket {
  const [, name, path = ''] = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/i.exec(location.trim()) ?? []
  if (!name)
    throw new PinpageError(
      'invalid_setting',
      `The store location must have the form s3://bucket/prefix, received "${location}".`,
    )
  const prefix = path.replace(/([^/]+)\/*|\/+/g, (_, part?: string) => (part ? `${part}/` : ''))

  const hasCustomEndpoint = async (): Promise<boolean> =>
    Boolean(config.endpoint ?? (await client.config.serviceConfiguredEndpoint?.()))
  const client: S3Client = new S3Client({
    requestHandler: REQUEST_TIMEOUTS,
    cacheEndpoints: true,
    // Other servers seldom have a host name for each bucket. The SDK awaits a function here, though its type is narrower.
    forcePathStyle: hasCustomEndpoint as unknown as boolean,
    // The signature covers the body, and records carry their own hash. The default would also
    // sign the checksum of an empty body into a presigned upload.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    // Otherwise each large write opens a connection of its own and waits a round trip.
    expectContinueHeader: false,
    ...config,
  })

  function getObjectLocation(key: string): { Bucket: string; Key: string } {
    // `fetch` normalises dot segments, which would escape the prefix.
    if (key.split('/').some((part) => part === '.' || part === '..')) {
      throw new PinpageError('invalid_request', `A store key must not have a "." or ".." segment, received "${key}".`)
    }
    if (encodeUtf8(prefix + key).length > MAX_KEY_BYTES) {
      throw new PinpageError('invalid_request', `An S3 key must be at most ${MAX_KEY_BYTES} bytes long.`)
    }
    return { Bucket: name!, Key: prefix + key }
  }

  return { client, name, prefix, hasCustomEndpoint, getObjectLocation }
}
