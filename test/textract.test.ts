import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import {
  AnalyzeDocumentCommand,
  DetectDocumentTextCommand,
  GetDocumentAnalysisCommand,
  StartDocumentAnalysisCommand,
  TextractClient,
} from '@aws-sdk/client-textract'
import { serve } from '@hono/node-server'
import { TextractDocument } from 'amazon-textract-response-parser'
import { range } from 'es-toolkit'
import { expect, onTestFinished, test, vi } from 'vitest'
import { encodeUtf8, sha256Hex } from '../packages/core/bytes.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { createKey } from '../packages/service/api-keys.ts'
import {
  createInvoice,
  createInvoiceLines,
  createLongReport,
  createPdf,
  QUESTION,
  UNANSWERABLE,
  useService,
  withKey,
} from './testing/service.ts'

const service = useService()

const createTextractClient = (url: string, accessKeyId: string) =>
  new TextractClient({
    endpoint: `${url}/textract`,
    credentials: { accessKeyId, secretAccessKey: 'any' },
    maxAttempts: 1,
  })

const createQueries = (...Queries) => ({ FeatureTypes: ['QUERIES' as const], QueriesConfig: { Queries } })

/** A server whose tenant `acme` may read `in/` of the bucket `files`. */
async function serveWithBucket(settings = {}) {
  const bucket = createMemoryStore()
  const openBucket = vi.fn(() => bucket)
  const fixtures = service.createManualService({
    settings: { textractBuckets: 'acme=files/in, beta=other', ...settings },
    openBucket,
  })
  const server = serve({ fetch: fixtures.app.fetch, port: 0, hostname: '127.0.0.1', overrideGlobalObjects: false })
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const [key, betaKey] = [await createKey('acme', fixtures.store), await createKey('beta', fixtures.store)]
  return {
    ...fixtures,
    url,
    key,
    bucket,
    openBucket,
    acme: createTextractClient(url, key),
    beta: createTextractClient(url, betaKey),
  }
}

const createStartCommand = (Name: string, rest = {}) =>
  new StartDocumentAnalysisCommand({
    DocumentLocation: { S3Object: { Bucket: 'files', Name } },
    ...createQueries({ Text: QUESTION, Alias: 'NUMBER', Pages: ['*'] }),
    ...rest,
  })

test("AnalyzeDocument gives what Amazon's parser reads: aliases, answers, geometry and lines", async () => {
  const textract = createTextractClient((await service.serve()).url, 'ANY')
  const queries = createQueries({ Text: QUESTION, Alias: 'NUMBER' }, { Text: UNANSWERABLE, Alias: 'CAPTAIN' })
  const reply = await textract.send(
    new AnalyzeDocumentCommand({ Document: { Bytes: await createInvoice() }, ...queries }),
  )
  const page = new TextractDocument(reply).pageNumber(1)
  const result = page.queries.getQueryByAlias('NUMBER')!.topResult!
  const word = page.listLines()[0]!.listWords().at(-1)!
  expect([result.text, word.text]).toEqual(['INV-2041', 'INV-2041'])
  expect(result.confidence).toBeGreaterThan(20)
  expect(result.geometry!.boundingBox.left).toBeCloseTo(word.geometry.boundingBox.left, 2)
  expect(result.geometry!.polygon).toHaveLength(4)
  expect(page.queries.getQueryByAlias('CAPTAIN')!.topResult?.text).toBeUndefined()
  expect(
    page
      .listLines()
      .map(({ text }) => text)
      .join(' '),
  ).toBe(createInvoiceLines('INV-2041').join(' '))
  expect([reply.DocumentMetadata, reply.$metadata.requestId]).toEqual([{ Pages: 1 }, expect.any(String)])
})

test('a query is about page 1 unless it names pages', async () => {
  const textract = createTextractClient((await service.serve()).url, 'ANY')
  const Bytes = await createPdf([createInvoiceLines('INV-1'), createInvoiceLines('INV-2'), createInvoiceLines('INV-3')])
  const ranges = [undefined, ['2-2'], ['3-*', '3']]
  const queries = createQueries(...ranges.map((Pages, index) => ({ Text: QUESTION, Alias: `Q${index}`, Pages })))
  const document = new TextractDocument(
    await textract.send(new AnalyzeDocumentCommand({ Document: { Bytes }, ...queries })),
  )
  const results = document
    .listPages()
    .map((page) => page.queries.listQueries().map((query) => [query.alias, query.topResult?.text]))
  expect(results).toEqual([[['Q0', 'INV-1']], [['Q1', 'INV-2']], [['Q2', 'INV-3']]])
})

test('a job runs once for its token, and its blocks are paginated', async () => {
  const { acme, beta, bucket, drain, call, key } = await serveWithBucket()
  const bytes = await createLongReport()
  await bucket.put('in/report.pdf', bytes)
  const { JobId } = await acme.send(createStartCommand('in/report.pdf', { ClientRequestToken: 'once' }))
  const get = (rest = {}, client = acme) => client.send(new GetDocumentAnalysisCommand({ JobId, ...rest }))
  expect((await acme.send(createStartCommand('in/report.pdf', { ClientRequestToken: 'once' }))).JobId).toBe(JobId)
  await expect(
    acme.send(
      createStartCommand('in/report.pdf', { ClientRequestToken: 'once', ...createQueries({ Text: 'Other?' }) }),
    ),
  ).rejects.toMatchObject({ name: 'IdempotentParameterMismatchException' })
  expect((await get()).JobStatus).toBe('IN_PROGRESS')
  await drain()

  const replies = [await get({ MaxResults: 100 })]
  while (replies.at(-1)!.NextToken) replies.push(await get({ MaxResults: 100, NextToken: replies.at(-1)!.NextToken }))
  const unpaginated = await get()
  expect(replies.map(({ Blocks }) => Blocks!.length).slice(0, -1)).toEqual([100, 100, 100, 100])
  expect(replies.flatMap(({ Blocks }) => Blocks)).toEqual(unpaginated.Blocks)
  expect(new Set(unpaginated.Blocks!.map(({ Id }) => Id)).size).toBe(unpaginated.Blocks!.length)
  expect(unpaginated).toMatchObject({ JobStatus: 'SUCCEEDED', DocumentMetadata: { Pages: 70 } })
  expect(new TextractDocument(replies).pageNumber(66).queries.getQueryByAlias('NUMBER')!.topResult!.text).toBe(
    'INV-6600',
  )

  await expect(get({}, beta)).rejects.toMatchObject({ name: 'InvalidJobIdException' })
  await call(`/v1/documents/${await sha256Hex(bytes)}`, withKey(key, { method: 'DELETE' }))
  expect(await get()).toMatchObject({ JobStatus: 'FAILED', StatusMessage: 'There is no such document.' })
})

test('a job on a bad file fails with the reason', async () => {
  const { acme, bucket, drain } = await serveWithBucket()
  await bucket.put('in/empty.pdf', new Uint8Array())
  const { JobId } = await acme.send(createStartCommand('in/empty.pdf'))
  await drain()
  expect(await acme.send(new GetDocumentAnalysisCommand({ JobId }))).toMatchObject({
    JobStatus: 'FAILED',
    StatusMessage: 'The file is empty.',
  })
})

test('S3Object reaches only what the operator has allowed for the tenant', async () => {
  const { acme, beta, bucket, openBucket } = await serveWithBucket()
  for (const name of ['in/a.pdf', 'index.pdf', 'out/a.pdf']) await bucket.put(name, await createInvoice())
  for (const [client, name] of [
    [beta, 'in/a.pdf'],
    [acme, 'index.pdf'],
    [acme, 'out/a.pdf'],
    [acme, 'in/../out/a.pdf'],
  ] as const) {
    await expect(client.send(createStartCommand(name)), name).rejects.toMatchObject({
      name: 'InvalidS3ObjectException',
    })
  }
  expect(openBucket).not.toHaveBeenCalled()
  await expect(acme.send(createStartCommand('in/missing.pdf'))).rejects.toMatchObject({
    name: 'InvalidS3ObjectException',
  })
})

test("errors have Textract's names", async () => {
  const { acme, url } = await serveWithBucket()
  const Bytes = await createInvoice()
  const analyze = (rest) =>
    new AnalyzeDocumentCommand({ Document: { Bytes }, ...createQueries({ Text: QUESTION }), ...rest })
  for (const [name, message, command] of [
    ['InvalidParameterException', /only the QUERIES/, analyze({ FeatureTypes: ['QUERIES', 'TABLES'] })],
    ['InvalidParameterException', /only the QUERIES/, analyze({ FeatureTypes: ['FORMS'], QueriesConfig: undefined })],
    ['InvalidParameterException', /Bytes or S3Object/, analyze({ Document: {} })],
    ['InvalidParameterException', /only item/, analyze(createQueries({ Text: QUESTION, Pages: ['1', '*'] }))],
    ['InvalidParameterException', /empty/, analyze(createQueries({ Text: ' ' }))],
    [
      'InvalidParameterException',
      /poll/,
      createStartCommand('in/a.pdf', { NotificationChannel: { SNSTopicArn: 'a', RoleArn: 'b' } }),
    ],
    ['BadDocumentException', /./, analyze({ Document: { Bytes: encodeUtf8('%PDF-1.7\n1 0 obj') } })],
    ['UnsupportedDocumentException', /./, analyze({ Document: { Bytes: Uint8Array.from(range(300), (n) => n * 7) } })],
    ['DocumentTooLargeException', /10 MB/, analyze({ Document: { Bytes: new Uint8Array(10_500_000) } })],
    ['InvalidJobIdException', /no such job/, new GetDocumentAnalysisCommand({ JobId: '../x' })],
    ['UnknownOperationException', /AnalyzeDocument/, new DetectDocumentTextCommand({ Document: { Bytes } })],
  ] as const) {
    await expect(acme.send(command), name).rejects.toMatchObject({ name, message: expect.stringMatching(message) })
  }
  await expect(createTextractClient(url, 'AKIAOTHER').send(analyze({}))).rejects.toMatchObject({
    name: 'AccessDeniedException',
  })

  const { acme: behindLambda } = await serveWithBucket({ uploadMegabytes: 4 })
  await expect(behindLambda.send(analyze({ Document: { Bytes: new Uint8Array(4_100_000) } }))).rejects.toMatchObject({
    name: 'DocumentTooLargeException',
    message: expect.stringMatching(/over 4 MB.*S3Object/),
  })

  const limited = await serveWithBucket({ requestsPerMinute: 1 })
  const get = () => limited.acme.send(new GetDocumentAnalysisCommand({ JobId: 'a' })).catch(({ name }) => name)
  expect([await get(), await get()]).toEqual(['InvalidJobIdException', 'ProvisionedThroughputExceededException'])
})
