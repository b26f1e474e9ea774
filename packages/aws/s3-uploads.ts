import { PutObjectCommand, type S3ClientConfig } from '@aws-sdk/client-s3'
import { getSignedUrl } from '@aws-sdk/s3-request-presigner'
import type { Presigner } from '../service/presigner.ts'
import { wrapAwsError } from './errors.ts'
import { openBucket } from './s3-bucket.ts'

export type S3Uploads = {
  presigner: Presigner
  bucket: { name: string; prefix: string }
  /** The origin of upload URLs, for a page's Content-Security-Policy. */
  getOrigin(): Promise<string>
}

const CHECKSUM_HEADER = 'x-amz-checksum-sha256'

/** Direct uploads to the store at `s3://bucket/prefix`. Signing makes no request. */
export function createS3Uploads(location: string, config?: S3ClientConfig): S3Uploads {
  const { client, name, prefix, getObjectLocation } = openBucket(location, config)

  const presigner: Presigner = async ({ key, size, sha256, expiresInSeconds }) => {
    const checksum = Uint8Array.fromHex(sha256).toBase64()
    const command = new PutObjectCommand({ ...getObjectLocation(key), ContentLength: size, ChecksumSHA256: checksum })
    const url = await getSignedUrl(client, command, {
      expiresIn: expiresInSeconds,
      // S3 checks a body against a checksum in a header, but not against one in the query.
      unhoistableHeaders: new Set([CHECKSUM_HEADER]),
    }).catch((error: unknown) => Promise.reject(wrapAwsError('store_unavailable', `The store at s3://${name}`, error)))
    // The length is signed too, but `fetch` sets that header itself.
    return { url, headers: { [CHECKSUM_HEADER]: checksum } }
  }

  async function getOrigin(): Promise<string> {
    return new URL((await presigner({ key: 'origin', size: 0, sha256: '00', expiresInSeconds: 1 })).url).origin
  }

  return { presigner, bucket: { name, prefix }, getOrigin }
}
