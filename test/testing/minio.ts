import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { CreateBucketCommand, S3Client } from '@aws-sdk/client-s3'
import pRetry from 'p-retry'
import { DUMMY_AWS, findFreePort, PROGRAMS, startProgram, waitUntilHealthy } from './programs.ts'

export type Minio = Awaited<ReturnType<typeof startMinio>>

/** A real S3 server on loopback. Guard its tests with `describe.skipIf(isProgramMissing('minio'))`. */
export async function startMinio(env: Record<string, string> = {}) {
  const [directory, port] = await Promise.all([mkdtemp(join(tmpdir(), 'pinpage-minio-')), findFreePort()])
  const url = `http://127.0.0.1:${port}`
  const program = startProgram(PROGRAMS.minio!, ['server', '--address', `127.0.0.1:${port}`, join(directory, 'data')], {
    HOME: directory,
    MINIO_UPDATE: 'off',
    MINIO_BROWSER: 'off',
    MINIO_CALLHOME_ENABLE: 'off',
    MINIO_PROMETHEUS_AUTH_TYPE: 'public',
    MINIO_ROOT_USER: DUMMY_AWS.AWS_ACCESS_KEY_ID,
    MINIO_ROOT_PASSWORD: DUMMY_AWS.AWS_SECRET_ACCESS_KEY,
    ...env,
  })
  await waitUntilHealthy(`${url}/minio/health/cluster`, program)
  const client = new S3Client({ endpoint: url, forcePathStyle: true })
  return {
    url,
    client,
    /** Returns the name of a new, empty bucket. */
    async createBucket() {
      const Bucket = `test-${crypto.randomUUID()}`
      // MinIO reports itself healthy shortly before it accepts writes.
      await pRetry(() => client.send(new CreateBucketCommand({ Bucket })), { retries: 20, minTimeout: 250, factor: 1 })
      return Bucket
    },
    async stop() {
      client.destroy()
      await program.stop()
      await rm(directory, { recursive: true, force: true })
    },
  }
}
