import { readFile } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { range } from 'es-toolkit'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createClient } from '../packages/api/client/index.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { runServe } from './testing/command.ts'
import { createLargePdf, createLongDocx } from './testing/large-files.ts'
import { relay, startTestServer } from './testing/loopback.ts'
import { startMinio } from './testing/minio.ts'
import { isProgramMissing } from './testing/programs.ts'
import { createFormRequest, createInvoice, createPdf, readResponse } from './testing/service.ts'

const POLL_OPTIONS = { timeout: 300_000, interval: 100 }

const getDocument = async (url, id) => (await readResponse(fetch(`${url}/v1/documents/${id}`))).body

/** Uploads a document of ten parts, and returns its id once some of them are indexed. */
async function startIndexing(url) {
  const pdf = await createPdf(range(320).map((page) => range(8).map((line) => `Garden notes ${page}, bed ${line}.`)))
  const { id } = (await readResponse(fetch(`${url}/v1/documents`, createFormRequest(pdf)))).body
  await vi.waitUntil(async () => (await getDocument(url, id)).progress.done > 0, POLL_OPTIONS)
  return id
}

const waitUntilReady = (url, id) =>
  vi.waitFor(async () => expect(await getDocument(url, id)).toMatchObject({ status: 'ready' }), POLL_OPTIONS)

/** Indexes `bytes` in a new server. The figures are the server process's own, without its model processes. */
async function measureIndexing(bytes) {
  const { url, child, stop } = await runServe({
    PINPAGE_STORE: await createTemporaryDirectory(),
    PINPAGE_WORKERS: '2',
    PINPAGE_DEADLINE_SECONDS: '600',
  })
  const readProc = (name) => readFile(`/proc/${child.pid}/${name}`, 'utf8')
  const getCpuTicks = async () => Number((await readProc('stat')).split(') ')[1]!.split(' ')[11])
  const client = createClient({ url })
  await client.upload(await createInvoice())
  const startTicks = await getCpuTicks()
  const { pageCount } = await client.upload(bytes)
  const cpuTicks = (await getCpuTicks()) - startTicks
  const peakMegabytes = Number(/VmHWM:\s*(\d+)/.exec(await readProc('status'))![1]) / 1000
  await stop()
  return { pageCount, cpuTicks, peakMegabytes }
}

test.each(['SIGKILL', 'SIGTERM'] as const)(
  'a second server finishes indexing after the first gets %s',
  async (signal) => {
    const env = { PINPAGE_STORE: await createTemporaryDirectory() }
    const [first, second] = await Promise.all([runServe(env), runServe(env)])
    const id = await startIndexing(first.url)
    await first.stop(signal)
    await waitUntilReady(second.url, id)
    if (signal === 'SIGKILL') expect(second.output()).toContain('"event":"indexed"')
  },
)

test.skipIf(isProgramMissing('minio'))('indexing resumes after MinIO is unreachable for 70 seconds', async () => {
  const minio = await startMinio()
  onTestFinished(minio.stop)
  let isDown = false
  const proxy = await startTestServer((exchange) => (isDown ? exchange.response.destroy() : relay(exchange, minio.url)))
  const { url, output } = await runServe({
    PINPAGE_STORE: `s3://${await minio.createBucket()}`,
    AWS_ENDPOINT_URL_S3: proxy.url,
  })
  const id = await startIndexing(url)
  isDown = true
  await sleep(70_000)
  expect(output()).not.toContain('"event":"indexed"')
  isDown = false
  await waitUntilReady(url, id)
})

test.runIf(process.platform === 'linux')("a PDF of 900 MB is indexed well within the worker's 3 GB", async () => {
  const { pageCount, peakMegabytes } = await measureIndexing(await createLargePdf(900))
  expect(pageCount).toBe(900)
  expect(peakMegabytes).toBeLessThan(2400)
})

test.runIf(process.platform === 'linux')("a DOCX file's CPU time is linear in its pages", async () => {
  const [short, long] = [await measureIndexing(createLongDocx(100)), await measureIndexing(createLongDocx(1000))]
  expect([short.pageCount, long.pageCount]).toEqual([100, 1000])
  expect(long.cpuTicks / short.cpuTicks).toBeLessThan(11)
})
