import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { range } from 'es-toolkit'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { buildBundle } from '../functions/bundling/bundle.ts'
import { type Client, createClient } from '../packages/api/client/index.ts'
import { createSageMakerEncoders } from '../packages/aws/sagemaker-encoders.ts'
import { FEATURE_SCHEMA } from '../packages/core/ask/readers/run-readers.ts'
import { decodeJson, encodeUtf8, sha256Hex } from '../packages/core/bytes.ts'
import { PAGES_PER_PART } from '../packages/core/indexing/page-parts.ts'
import { getRow, type Matrix } from '../packages/core/matrix.ts'
import { PAGE_VECTOR_WIDTH } from '../packages/core/ports/encoders.ts'
import { decodeRecord, encodeRecord } from '../packages/core/storage/record.ts'
import { listStoreKeys } from '../packages/core/testing/store-contract.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createTestPdf, layOutLines } from '../packages/documents/testing/create-pdf.ts'
import { fitFusion } from '../packages/training/heads/fit-fusion.ts'
import { type Deployment, startDeployment, TENANT } from './testing/deployment.ts'
import { startFunction } from './testing/functions.ts'
import { isProgramMissing, waitForAddress } from './testing/programs.ts'

const PAGES = [
  ['Harbour Lease', 'The warehouse at Pier 4 is let for the storage of dry goods.'],
  ['Landlord: Northgate Estates', 'Monthly rent: $3,210.00', 'Deposit: $9,630.00'],
  ['Signatures', 'The lease was signed by Marta Oyelaran.'],
]

describe.skipIf(isProgramMissing('minio', 'moto'))('a deployment in thorough mode, with `pinpage endpoint`', () => {
  let cloud: Deployment
  let client: Client
  let pdf: Uint8Array
  let id: string

  beforeAll(async () => {
    cloud = await startDeployment('endpoint', { PINPAGE_MODE: 'thorough' })
    client = createClient({ url: cloud.api.url, key: cloud.key })
    pdf = await createTestPdf(PAGES.map((texts) => layOutLines(texts)))
    id = await sha256Hex(pdf)
  }, 600_000)
  afterAll(() => cloud?.stop())

  const countCalls = (method: string) => cloud.endpoint!.output().split(`"method":"${method}"`).length - 1
  const listFeatureKeys = async (kind: string, document = id) =>
    listStoreKeys(cloud.store, `${TENANT}/documents/${document}/features/${kind}-`)

  async function uploadToInbox(name: string, bytes: Uint8Array) {
    await cloud.store.put(`inbox/${TENANT}/leases/${name}`, bytes)
    const read = async () => decodeJson((await cloud.store.get(`results/${TENANT}/leases/${name}.json`))!.bytes)
    return vi.waitFor(read, { timeout: 170_000, interval: 500 })
  }

  // The tests follow one document, in order.
  test("answers a dropped PDF's questions under the results prefix", async () => {
    await cloud.store.put(`inbox/${TENANT}/leases/questions.txt`, encodeUtf8('What is the monthly rent?\r\n'))
    expect(await uploadToInbox('harbour lease+1.pdf', pdf)).toMatchObject({
      document: id,
      status: 'ready',
      answers: [{ answer: '$3,210.00', citations: [{ page: 2 }] }],
    })
  })

  test("keeps the endpoint's SigLIP vector for each page in S3, under the hash", async () => {
    const keys = (await listFeatureKeys('siglip')).filter((key) => /page-\d+$/.test(key))
    expect([keys.length, countCalls('embedPage')]).toEqual([PAGES.length, PAGES.length])
    for (const key of keys)
      expect(await decodeRecord((await cloud.store.get(key))!.bytes)).toHaveLength(PAGE_VECTOR_WIDTH)
  })

  test('answers over HTTP, and encodes no page again for that or for the same file under a new name', async () => {
    const answer = await client.ask(id, 'Who signed the lease?')
    expect(answer).toMatchObject({ answer: 'Marta Oyelaran', citations: [{ page: 3 }] })
    expect(await uploadToInbox('copy.pdf', pdf)).toMatchObject({ document: id, answers: [{ answer: '$3,210.00' }] })
    expect(await client.upload(pdf, { name: 'another copy.pdf' })).toMatchObject({ id, cached: true })
    expect(countCalls('embedPage')).toBe(PAGES.length)
    expect(countCalls('encodePage')).toBe((await listFeatureKeys('smolvlm')).length)
  })

  test("gives the stored vectors to the edge's wasm heads", async () => {
    const key = (await listFeatureKeys('siglip')).find((key) => key.endsWith('/pages'))!
    const vectors = (await decodeRecord<Matrix>((await cloud.store.get(key))!.bytes))!
    const opposite = { ...vectors, values: vectors.values.map((value) => -value) }
    const question = 'Who signed the lease?'
    const endpoint = createSageMakerEncoders('encoders', { endpoint: await waitForAddress(cloud.endpoint!) })
    const questionVector = (await endpoint.embedTexts({ texts: [question] })).values

    // The shipped head isn't fitted to a seeded SigLIP. This one uses only the page's vector.
    const examples = range(240).map((n) => ({
      document: String(n),
      evidence: { values: Float32Array.of(n % 7), width: 1 },
      answerable: n % 2 === 0,
      question: questionVector,
      pages: { values: getRow(n % 2 === 0 ? vectors : opposite, n % PAGES.length), width: PAGE_VECTOR_WIDTH },
    }))
    const [heads, api] = [await createTemporaryDirectory(), await createTemporaryDirectory()]
    await writeFile(
      join(heads, 'fusion-sight.onnx'),
      fitFusion(examples, { names: FEATURE_SCHEMA.names.slice(0, 1), members: 1 }).bytes,
    )
    await buildBundle('api', api, heads)

    async function askNewEdge() {
      const edge = await startFunction(api, { ...cloud.variables, PINPAGE_THRESHOLD: '0.01' })
      return createClient({ url: edge.url, key: cloud.key }).ask(id, question).finally(edge.stop)
    }
    expect(await askNewEdge()).toMatchObject({ answered: true })
    await cloud.store.put(key, await encodeRecord(opposite))
    expect(await askNewEdge()).toMatchObject({ answered: false })
    expect(countCalls('embedPage')).toBe(PAGES.length)
  })

  test("writes the reason for a file that can't be read", async () => {
    expect(await uploadToInbox('cut.pdf', pdf.subarray(0, 200))).toMatchObject({
      status: 'failed',
      error: { code: 'damaged_file' },
    })
  })

  test('fans a long document out by parts, and computes its vectors at upload', async () => {
    const pageCount = PAGES_PER_PART + 1
    const long = await createTestPdf(range(pageCount).map((n) => layOutLines([`Berth ${n + 1} is for small boats.`])))
    const uploaded = await client.upload(long)
    expect(uploaded).toMatchObject({ status: 'ready', pageCount })
    expect(cloud.worker.output()).toContain('"kind":"index-part"')
    expect(await listFeatureKeys('siglip', uploaded.id)).toHaveLength(pageCount + 1)
  })

  test('deletes all derived objects, and leaves no dead job and no text in its logs', async () => {
    await client.deleteDocument(id)
    expect(await listStoreKeys(cloud.store, `${TENANT}/documents/${id}/`)).toEqual([])
    expect((await cloud.moto.receive(cloud.queue.deadLetters)).Records).toEqual([])
    const logs = [cloud.api, cloud.worker, cloud.endpoint!].map((part) => part.output()).join('')
    for (const secret of ['Oyelaran', 'monthly rent', 'harbour', cloud.key]) expect(logs).not.toContain(secret)
  })

  test('the endpoint ends cleanly on SIGTERM', async () => {
    await cloud.endpoint!.stop('SIGTERM')
    expect(cloud.endpoint!.child.exitCode).toBe(0)
  })
})
