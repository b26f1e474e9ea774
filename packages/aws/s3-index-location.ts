import type { S3ClientConfig } from '@aws-sdk/client-s3'
import { INDEX_TABLES_PREFIX } from '../core/collections/keys.ts'
import { wrapAwsError } from './errors.ts'
import { openBucket } from './s3-bucket.ts'

export type S3IndexLocation = { uri: string; getStorageOptions(): Promise<Record<string, string>> }

/** The collection index in the store at `location`. The SDK resolves its settings, so that it and the store agree. */
export function getS3IndexLocation(location: string, config: S3ClientConfig = {}): S3IndexLocation {
  const { client, name, prefix } = openBucket(location, config)

  async function resolveOptions(): Promise<Record<string, string>> {
    const { accessKeyId, secretAccessKey, sessionToken } = await client.config.credentials()
    const endpoint = config.endpoint ?? (await client.config.serviceConfiguredEndpoint?.())
    return {
      aws_region: await client.config.region(),
      aws_access_key_id: accessKeyId,
      aws_secret_access_key: secretAccessKey,
      ...(sessionToken && { aws_session_token: sessionToken }),
      ...(typeof endpoint === 'string' && { aws_endpoint: endpoint, allow_http: String(endpoint.startsWith('http:')) }),
    }
  }

  return {
    uri: `s3://${name}/${prefix}${INDEX_TABLES_PREFIX}`,
    getStorageOptions: () =>
      resolveOptions().catch((error) => Promise.reject(wrapAwsError('store_unavailable', 'The store', error))),
  }
}
