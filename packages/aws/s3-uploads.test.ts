import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { type Minio, startMinio } from '../../test/testing/minio.ts'
import { isProgramMissing } from '../../test/testing/programs.ts'
import { encodeUtf8, sha256Hex } from '../core/bytes.ts'
import { createS3Store } from './s3-store.ts'
import { createS3Uploads } from './s3-uploads.ts'

describe.skipIf(isProgramMissing('minio'))('on MinIO', () => {
  let minio: Minio
  beforeAll(async () => {
    minio = await startMinio()
  })
  afterAll(() => minio.stop())

  test('a presigned upload accepts only the bytes that it was signed for', async () => {
    const location = `s3://${await minio.createBucket()}/prefix`
    const store = createS3Store(location, { endpoint: minio.url })
    const { presigner, getOrigin } = createS3Uploads(location, { endpoint: minio.url })
    const body = encodeUtf8('the file')
    const request = { key: '_uploads/a', size: body.length, sha256: await sha256Hex(body), expiresInSeconds: 600 }
    const { url, headers } = await presigner(request)
    const tryPut = async (body: BodyInit, sent = headers) =>
      (await fetch(url, { method: 'PUT', body, headers: sent })).ok

    expect(new URL(url).searchParams.get('X-Amz-SignedHeaders')).toBe('content-length;host;x-amz-checksum-sha256')
    expect(await tryPut('THE FILE')).toBe(false)
    expect(await tryPut('the file, and more')).toBe(false)
    expect(await tryPut(body, {})).toBe(false)
    expect(await store.get(request.key)).toBeUndefined()
    expect(await tryPut(body)).toBe(true)
    expect([...(await store.get(request.key))!.bytes]).toEqual([...body])
    expect(await getOrigin()).toBe(minio.url)
  })
})
