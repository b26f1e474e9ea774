import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { CreateEmailIdentityCommand, SESv2Client } from '@aws-sdk/client-sesv2'
import sharp from 'sharp'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { type Client, createClient } from '../packages/api/client/index.ts'
import { createSageMakerEncoders } from '../packages/aws/sagemaker-encoders.ts'
import { BOT, createMail, createReceiptEvent, SENDER } from '../packages/bots/testing/mail.ts'
import {
  BOT_TOKEN,
  createEventCallback,
  createSignedRequest,
  SIGNING_SECRET,
} from '../packages/bots/testing/slack-events.ts'
import { startSlackServer } from '../packages/bots/testing/slack-server.ts'
import { concatBytes, encodeUtf8 } from '../packages/core/bytes.ts'
import { createEml, createMsg } from '../packages/documents/testing/create-email.ts'
import { createPresentation, createWorkbook } from '../packages/documents/testing/create-office-files.ts'
import { createTestPdf, layOutLines } from '../packages/documents/testing/create-pdf.ts'
import { INVOICE, PASSWORD, readFixture } from '../packages/documents/testing/invoice.ts'
import { createKey } from '../packages/service/api-keys.ts'
import { type Deployment, startDeployment, TENANT } from './testing/deployment.ts'
import { getModelEnvironment, startFunction } from './testing/functions.ts'
import { relay, startTestServer } from './testing/loopback.ts'
import { connectMcpOverHttp } from './testing/mcp-client.ts'
import { DUMMY_AWS, isProgramMissing, ROOT, startProgram, waitForAddress } from './testing/programs.ts'

const QUESTION = 'What is the total amount?'
const ANSWER = { answer: '$1,274.50', citations: [{ page: 1 }] }
const POLL_OPTIONS = { timeout: 170_000, interval: 250 }

describe.skipIf(isProgramMissing('minio', 'moto'))("each function's bundle, with the encoders in a function", () => {
  let cloud: Deployment
  let client: Client
  let invoice: Uint8Array

  beforeAll(async () => {
    cloud = await startDeployment('function', { PINPAGE_MODE: 'fast' })
    client = createClient({ url: cloud.api.url, key: cloud.key })
    invoice = await createTestPdf([INVOICE])
  }, 600_000)
  afterAll(() => cloud?.stop())

  async function expectWorkingApi(url: string, file: Uint8Array) {
    const client = createClient({ url, key: cloud.key })
    const { id } = await client.upload(file)
    expect(await client.ask(id, QUESTION)).toMatchObject(ANSWER)
    expect(await client.searchCollection('all', 'total', { limit: 1 })).toMatchObject([{ document: id, page: 1 }])
    const image = await client.pageImage(id, 1, { size: 400, format: 'png' })
    expect(await sharp(await image.arrayBuffer()).metadata()).toMatchObject({ format: 'png', height: 400 })
    expect((await client.listDocuments()[Symbol.asyncIterator]().next()).value).toMatchObject({ status: 'ready' })
    const { call } = await connectMcpOverHttp(url, cloud.key, 'legacy')
    expect(await call('ask', { question: QUESTION, document: id })).toMatchObject(ANSWER)
    expect(await call('read', { document: id, format: 'image' })).toMatchObject({ pages: [{ page: 1 }] })

    const page = await fetch(url)
    expect(await page.text()).toContain('assets/app.js')
    expect(page.headers.get('content-security-policy')).toContain(
      `connect-src 'self' ${cloud.variables.AWS_ENDPOINT_URL_S3}`,
    )
    expect((await fetch(`${url}/assets/app.js`)).headers.get('content-type')).toContain('javascript')
    expect((await fetch(`${url}/v1/documents`)).status).toBe(401)
    await client.deleteDocument(id)
    await expect(client.getDocument(id)).rejects.toMatchObject({ code: 'not_found' })
  }

  test('the API runs on Node', () => expectWorkingApi(cloud.api.url, invoice))

  test.skipIf(isProgramMissing('infra'))('the API runs in workerd', async () => {
    const { startWorkerd } = await import('../infra/testing/workerd.ts')
    const workerd = await startWorkerd(await cloud.build('workerd'), { ...DUMMY_AWS, ...cloud.variables })
    onTestFinished(workerd.stop)
    await expectWorkingApi(workerd.url, await createTestPdf([INVOICE, layOutLines(['Thank you.'])]))
  })

  test("instances of the API share each tenant's rate limit", async () => {
    const variables = { ...cloud.variables, PINPAGE_REQUESTS_PER_MINUTE: '0.1' }
    const headers = { authorization: `Bearer ${await createKey('limited', cloud.store)}` }
    const statuses: number[] = []
    for (const _ of ['first', 'second']) {
      const api = await startFunction(await cloud.build('api'), variables)
      statuses.push((await fetch(`${api.url}/v1/documents`, { headers }).finally(api.stop)).status)
    }
    expect(statuses).toEqual([200, 429])
  })

  test("only the encoders' bundles have the readers' adapters", async () => {
    const listAdapters = async (directory: string) =>
      (await readdir(join(directory, 'packages/heads/weights'))).filter((name) => name.endsWith('.safetensors'))
    const shipped = await listAdapters(ROOT)
    expect(shipped).toContain('reader-adapter.safetensors')
    for (const name of ['encoders', 'endpoint'] as const)
      expect(await listAdapters(await cloud.build(name))).toEqual(shipped)
    for (const name of ['api', 'workerd', 'worker'] as const)
      expect(await listAdapters(await cloud.build(name))).toEqual([])
  })

  test('a question on an indexed document invokes no worker', async () => {
    const { id } = await client.upload(invoice)
    const before = cloud.lambda.requests.length
    expect(await client.ask(id, 'What is the invoice number?')).toMatchObject({ answer: '48213' })
    const called = cloud.lambda.requests.slice(before).map(({ url }) => url!.split('/')[3])
    // The upload's entry into the collection index may still be in progress.
    expect(new Set(called.filter((name) => name !== 'search'))).toEqual(new Set(['encoders']))
  })

  test("a file too large for a function's event goes straight to the bucket", async () => {
    const { id } = await client.upload(
      concatBytes([invoice, encodeUtf8(`\n%${'x'.repeat(7_000_000)}\n`), invoice.subarray(-40)]),
    )
    expect(await client.ask(id, QUESTION)).toMatchObject(ANSWER)
  })

  test.each(['invoice.heic', 'invoice.docx'] as const)(
    'the worker has the files that it needs to read %s',
    async (name) => {
      expect(await client.ask((await client.upload(readFixture(name))).id, QUESTION)).toMatchObject(ANSWER)
    },
  )

  test('the worker has the libraries for workbooks, slides and emails', async () => {
    const deck = await createPresentation((presentation) => presentation.addSlide().addText('Agenda', {}))
    const workbook = await createWorkbook({ name: 'Costs', rows: [['Ink', 9]] })
    const attachments = [deck, workbook, createMsg('Attached.', { name: 'invoice.pdf', bytes: invoice })]
    const email = await createEml({ attachments: attachments.map((bytes) => ({ content: Buffer.from(bytes) })) })
    const { answer, pages } = await client.ask((await client.upload(email)).id, QUESTION)
    expect({ answer, page: pages[0] }).toEqual({ answer: ANSWER.answer, page: 5 })
  })

  test('a locked file is opened by calls to the worker, and its password reaches no log', async () => {
    const file = readFixture('locked.pdf')
    await expect(client.upload(file, { password: 'wrong' })).rejects.toMatchObject({ code: 'wrong_password' })
    const { id } = await client.upload(file, { password: PASSWORD })
    expect(await client.ask(id, QUESTION, { password: PASSWORD })).toMatchObject(ANSWER)
    await expect(client.ask(id, QUESTION)).rejects.toMatchObject({ code: 'password_required' })
    expect(cloud.api.output() + cloud.worker.output()).not.toContain(PASSWORD)
  })

  test("the encoders' function has the files that it needs to read page images", async () => {
    const { id } = await client.upload(invoice)
    for (const mode of ['thorough', 'paper'] as const)
      expect((await client.ask(id, QUESTION, { mode })).pages).toEqual([1])
  })

  test("the inbox function accepts AWS's own events", async () => {
    const key = `inbox/${TENANT}/no such+file.pdf`
    const s3 = {
      s3SchemaVersion: '1.0',
      bucket: { name: 'store' },
      object: { key: key.replace('+', '%2B').replace(' ', '+') },
    }
    const record = {
      eventVersion: '2.1',
      eventSource: 'aws:s3',
      eventName: 'ObjectCreated:CompleteMultipartUpload',
      s3,
    }
    const queue = await cloud.moto.createQueueWithDeadLetters()
    const inbox = await cloud.start('inbox', { ...cloud.variables, PINPAGE_QUEUE: queue.url })
    await inbox.invoke({ Service: 'Amazon S3', Event: 's3:TestEvent' })
    await inbox.invoke({ Records: [record] })
    expect((await cloud.moto.receive(queue)).Records.map(({ body }) => JSON.parse(body))).toEqual([
      { kind: 'inbox', key },
    ])
  })

  /** The bots have a queue of their own, and here a worker of their own. */
  async function startBot(name: 'slack' | 'mail', settings: Record<string, string>) {
    const queue = await cloud.moto.createQueueWithDeadLetters()
    const variables = { ...cloud.variables, ...settings }
    const trigger = await cloud.start(name, { ...variables, PINPAGE_QUEUE: queue.url })
    const worker = await cloud.start('worker', variables)
    return { trigger, deliverJobs: () => cloud.moto.deliver(queue, worker.invoke) }
  }

  test('a Slack mention is acknowledged by one function and answered by the worker', async () => {
    const slack = await startSlackServer()
    const settings = { SLACK_SIGNING_SECRET: SIGNING_SECRET, SLACK_BOT_TOKEN: BOT_TOKEN, SLACK_API_URL: slack.apiUrl }
    const { trigger, deliverJobs } = await startBot('slack', settings)
    const event = createEventCallback({ text: `<@UBOT> ${QUESTION}`, files: [slack.addFile('invoice.pdf', invoice)] })
    expect((await fetch(`${trigger.url}/slack/events`, createSignedRequest(event, { secret: 'another' }))).status).toBe(
      401,
    )
    expect((await fetch(`${trigger.url}/slack/events`, createSignedRequest(event))).status).toBe(200)
    expect(await deliverJobs()).toMatchObject({ delivered: [{}], failed: [] })
    expect(slack.messages).toMatchObject([{ text: expect.stringContaining(ANSWER.answer) }])
    expect(slack.images).toHaveLength(1)
  })

  test('mail from an allowed sender is queued by one function and answered by the worker', async () => {
    const sent: { Destination: object; Content: { Raw: { Data: string } } }[] = []
    const ses = await startTestServer((exchange) => {
      sent.push(JSON.parse(`${exchange.body}`))
      return relay(exchange, cloud.moto.url)
    })
    await new SESv2Client({ endpoint: cloud.moto.url }).send(new CreateEmailIdentityCommand({ EmailIdentity: BOT }))
    const settings = { PINPAGE_MAIL_FROM: BOT, PINPAGE_MAIL_ALLOW: SENDER, AWS_ENDPOINT_URL_SESV2: ses.url }
    const { trigger, deliverJobs } = await startBot('mail', settings)
    const attachments = [{ filename: 'invoice.pdf', content: Buffer.from(invoice) }]
    await cloud.store.put('_mail/first', await createMail({ text: QUESTION, attachments }))
    await trigger.invoke(createReceiptEvent('first', { verdicts: { dmarc: 'FAIL' } }))
    await trigger.invoke(createReceiptEvent('first'))
    expect(await deliverJobs()).toMatchObject({ delivered: [{}], failed: [] })
    expect(sent).toMatchObject([{ Destination: { ToAddresses: [SENDER] } }])
    expect(atob(sent[0]!.Content.Raw.Data)).toContain(ANSWER.answer)
    await vi.waitFor(() => expect(trigger.output()).toContain('DMARC'), POLL_OPTIONS)
  })

  test("the GPU image's program takes SageMaker's argument and serves the models, here on a CPU", async () => {
    const args = [join(await cloud.build('endpoint'), 'index.js'), '--port', '0', 'serve']
    const program = startProgram(process.execPath, args, await getModelEnvironment(), cloud.directory)
    onTestFinished(() => program.stop())
    const url = await waitForAddress(program)
    expect((await fetch(`${url}/ping`)).status).toBe(200)
    const encoders = createSageMakerEncoders('encoders', { endpoint: url })
    expect(await encoders.rerank({ question: QUESTION, texts: ['Total amount: $5'] })).toHaveLength(1)
    await program.stop('SIGTERM')
    expect(program.child.exitCode).toBe(0)
  })
})
