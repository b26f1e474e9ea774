import { CreateEmailIdentityCommand, SESv2Client } from '@aws-sdk/client-sesv2'
import { SendMessageCommand } from '@aws-sdk/client-sqs'
import { range } from 'es-toolkit'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { forward, relay, startTestServer } from '../../test/testing/loopback.ts'
import { type Moto, startMoto } from '../../test/testing/moto.ts'
import { isProgramMissing } from '../../test/testing/programs.ts'
import { encodeUtf8 } from '../core/bytes.ts'
import type { Delivery, Job, JobHandlers } from '../core/ports/queue.ts'
import type { LogEntry } from '../service/log.ts'
import { MAX_DELIVERIES } from './deliveries.ts'
import { createSesSender } from './ses-sender.ts'
import { createSqsHandler } from './sqs-handler.ts'
import { createSqsQueue } from './sqs-queue.ts'

describe.skipIf(isProgramMissing('moto'))('on moto', () => {
  let moto: Moto
  beforeAll(async () => {
    moto = await startMoto()
  })
  afterAll(() => moto.stop())

  async function setUpQueue(handlers: JobHandlers, endpoint = moto.url) {
    const created = await moto.createQueueWithDeadLetters()
    const queue = createSqsQueue(created.url, { endpoint })
    const logged: LogEntry[] = []
    const handler = createSqsHandler({ handlers, getQueue: () => queue, log: (entry) => logged.push(entry) })
    return { created, queue, logged, deliver: () => moto.deliver(created, handler) }
  }

  test('delivers more jobs than fit in one batch, unchanged', async () => {
    const received: Job[] = []
    const { queue, deliver } = await setUpQueue({ note: async (job) => void received.push(job) })
    const jobs = range(23).map((n) => ({ kind: 'note', n, key: 'é \uffff \u0001 \ud800.pdf' }))
    await queue.send(jobs)
    await queue.send([])
    while ((await deliver()).delivered.length > 0);
    expect(received.toSorted((a, b) => Number(a.n) - Number(b.n))).toEqual(jobs)
  })

  test('resends only the failed entries of a batch', async () => {
    const proxy = await startTestServer(async (exchange) => {
      if (exchange.count > 1) return relay(exchange, moto.url)
      const request = JSON.parse(exchange.body.toString())
      const body = Buffer.from(JSON.stringify({ ...request, Entries: request.Entries.slice(1) }))
      exchange.request.headers['content-length'] = String(body.length)
      const reply = JSON.parse((await forward({ ...exchange, body }, moto.url)).body.toString())
      exchange.response.end(
        JSON.stringify({ ...reply, Failed: [{ Id: '0', SenderFault: false, Code: 'InternalError' }] }),
      )
    })
    const { created, queue } = await setUpQueue({}, proxy.url)
    await queue.send([{ kind: 'a' }, { kind: 'b' }])
    expect((await moto.receive(created)).Records.map(({ body }) => JSON.parse(body).kind).sort()).toEqual(['a', 'b'])
  })

  test("fails only a batch's bad records, delays their redelivery, and logs none of their content", async () => {
    const { created, queue, logged, deliver } = await setUpQueue({
      good: async () => undefined,
      bad: () => Promise.reject(new Error('a secret question')),
    })
    await queue.send([{ kind: 'good' }, { kind: 'bad' }, { kind: 'constructor' }])
    await moto.sqs.send(new SendMessageCommand({ QueueUrl: created.url, MessageBody: 'a secret, and not JSON' }))
    const { delivered, failed } = await deliver()
    expect(delivered).toHaveLength(4)
    expect(delivered.filter((record) => !failed.includes(record))).toMatchObject([{ body: '{"kind":"good"}' }])
    expect((await deliver()).delivered).toEqual([])
    expect(logged).toHaveLength(4)
    expect(JSON.stringify(logged)).not.toContain('secret')
  })

  test("flags a job's last attempt, and then leaves it in the dead-letter queue", async () => {
    const deliveries: Delivery[] = []
    const { created, queue, deliver } = await setUpQueue({
      async bad(_, delivery) {
        deliveries.push(delivery)
        throw new Error('always')
      },
    })
    await queue.send([{ kind: 'bad' }])
    for (let round = await deliver(); round.failed[0]; round = await deliver()) {
      await queue.setVisibilityTimeout(round.failed[0].receiptHandle, 0)
    }
    expect(deliveries).toEqual(
      range(1, MAX_DELIVERIES + 1).map((n) => ({ attempt: n, isLastAttempt: n === MAX_DELIVERIES })),
    )
    expect((await moto.receive(created.deadLetters)).Records).toMatchObject([{ body: '{"kind":"bad"}' }])
  })

  test('reports a missing queue as a retryable error', async () => {
    const queue = createSqsQueue(`${moto.url}/123456789012/missing`, { endpoint: moto.url })
    await expect(queue.send([{ kind: 'a' }])).rejects.toMatchObject({ code: 'store_unavailable', retryable: true })
  })

  test('sends mail from a verified domain, and reports one that SES rejects', async () => {
    const proxy = await startTestServer((exchange) => relay(exchange, moto.url))
    await new SESv2Client({ endpoint: moto.url }).send(new CreateEmailIdentityCommand({ EmailIdentity: 'example.com' }))
    const createMail = (from: string) => ({
      from,
      to: 'reader@example.org',
      raw: encodeUtf8(`From: ${from}\r\nTo: reader@example.org\r\nSubject: Re: total\r\n\r\n$3,210.00\r\n`),
    })
    const sender = createSesSender({ endpoint: proxy.url })
    expect(await sender.send(createMail('ask@example.com'))).toMatch(/^[\w-]{20,}$/)
    await expect(sender.send(createMail('ask@example.net'))).rejects.toThrow('SES returned 400 (MessageRejected).')
    expect(proxy.requests).toHaveLength(2)
  })
})
