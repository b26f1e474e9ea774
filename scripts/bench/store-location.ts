import { partition, sumBy } from 'es-toolkit'
import { startMinio } from '../../test/testing/minio.ts'
import { DUMMY_AWS } from '../../test/testing/programs.ts'
import { createTemporaryDirectory } from './measure.ts'

export const STORE_KINDS = ['directory', 'minio'] as const
export type StoreKind = (typeof STORE_KINDS)[number]

export type StoreLocation = AsyncDisposable & {
  path: string
  /** The S3 requests so far, by price class. Empty for a directory. */
  countRequests(): Promise<Record<string, number>>
}

// S3 charges for a listing as for a write, and nothing for a deletion.
const BILLED_REQUEST_METRIC = /^minio_api_requests_total\{.*name="(?!Delete)(\w+)".*\} (\S+)$/gim

/** An empty store, which is deleted on disposal. */
export async function createStoreLocation(storeKind: StoreKind): Promise<StoreLocation> {
  if (storeKind === 'directory') return { ...(await createTemporaryDirectory()), countRequests: async () => ({}) }
  Object.assign(process.env, DUMMY_AWS)
  const minio = await startMinio()
  process.env.AWS_ENDPOINT_URL_S3 = minio.url
  return {
    path: `s3://${await minio.createBucket()}`,
    countRequests: () => countMinioRequests(minio.url),
    [Symbol.asyncDispose]: minio.stop,
  }
}

/** Read from the server, since LanceDB's requests don't pass through the store. */
async function countMinioRequests(url: string): Promise<Record<string, number>> {
  const response = await fetch(`${url}/minio/metrics/v3/api/requests`)
  if (!response.ok) throw new Error(`MinIO's metrics returned ${response.status}.`)
  const metrics = Array.from((await response.text()).matchAll(BILLED_REQUEST_METRIC))
  const [reads, writes] = partition(metrics, ([, operation]) => /^(Get|Head)/i.test(operation!))
  const sumCounts = (matches: RegExpExecArray[]): number => sumBy(matches, ([, , count]) => Number(count))
  return { S3Reads: sumCounts(reads), S3Writes: sumCounts(writes) }
}
