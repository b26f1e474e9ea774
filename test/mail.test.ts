import { once } from 'node:events'
import PostalMime, { type Email } from 'postal-mime'
import { describe, expect, test } from 'vitest'
import { createSesSender } from '../packages/aws/ses-sender.ts'
import { createBotJobHandlers } from '../packages/bots/jobs.ts'
import { createMailJobs, RAW_MAIL_PREFIX } from '../packages/bots/mail/receipt.ts'
import { createBotEngine, FIRST_ATTEMPT, killAndRedeliver, LAST_ATTEMPT } from '../packages/bots/testing/bot-engine.ts'
import { createInvoice, STAFF } from '../packages/bots/testing/documents.ts'
import { BOT, createMail, createReceiptEvent, type MailOptions, SENDER } from '../packages/bots/testing/mail.ts'
import type { Engine } from '../packages/core/engine.ts'
import { PinpageError } from '../packages/core/errors.ts'
import { type Exchange, startTestServer } from './testing/loopback.ts'
import { COMMAND, startProgram } from './testing/programs.ts'

const local = await createBotEngine()
const settings = { ...local.settings, mailFrom: BOT, mailAllow: ['example.com'] }
const first = { filename: 'first.pdf', content: Buffer.from(await createInvoice('$3,210.00')) }
const second = { filename: 'second', content: Buffer.from(await createInvoice('$845.50')), contentType: 'text/plain' }
const text = 'What is the total due?'

/** The deployed path from a receipt event to SES's SendEmail, at its wire protocol. */
async function createMailbox(engine: Engine = local.engine) {
  const sent: (Email & { envelope: string[]; sesId: string })[] = []
  const interceptors: ((exchange: Exchange) => unknown)[] = []
  const ses = await startTestServer(async (exchange) => {
    if (interceptors.length > 0) return interceptors.shift()!(exchange)
    const { Content, Destination } = JSON.parse(String(exchange.body))
    const sesId = crypto.randomUUID()
    const email = await PostalMime.parse(Buffer.from(Content.Raw.Data, 'base64'))
    sent.push({ ...email, envelope: Destination.ToAddresses, sesId })
    return exchange.response.end(JSON.stringify({ MessageId: sesId }))
  })
  const handlers = createBotJobHandlers({ engine, settings, mailSender: createSesSender({ endpoint: ses.url }) })

  async function receive(options: MailOptions, verified = String(options.from ?? SENDER)) {
    const id = crypto.randomUUID()
    await engine.store.put(`${RAW_MAIL_PREFIX}${id}`, await createMail(options))
    return createMailJobs(createReceiptEvent(id, { from: [verified] }), settings).jobs[0]!
  }

  async function send(options: MailOptions, verified?: string) {
    const before = sent.length
    await handlers.mail!(await receive(options, verified), FIRST_ATTEMPT)
    return sent[before]
  }

  return { sent, interceptors, handlers, receive, send, url: ses.url }
}

describe('through SES', () => {
  test("one threaded reply holds each attachment's answers, and goes to the sender alone", async () => {
    const { send, sent } = await createMailbox()
    const reply = await send({
      subject: 'Rechnungen für März',
      messageId: '<one@example.com>',
      replyTo: 'other@example.org',
      cc: 'third@example.org',
      text: `Hi,\n\n1. ${text}\n2. Who is the captain of the ship?\n\nThanks,\nAccounts`,
      attachments: [first, second, { filename: '<b>cut.pdf', content: first.content.subarray(0, 60) }],
    })
    expect(sent).toHaveLength(1)
    expect(reply).toMatchObject({
      envelope: [SENDER],
      from: { address: BOT },
      to: [{ address: SENDER }],
      subject: 'Re: Rechnungen für März',
      inReplyTo: '<one@example.com>',
      references: '<one@example.com>',
      headers: expect.arrayContaining([expect.objectContaining({ key: 'auto-submitted', value: 'auto-replied' })]),
    })
    for (const body of [reply!.text, reply!.html]) {
      expect(body).toMatch(
        /first\.pdf.*\$3,210\.00.*Page 2.*Total due.*No answer found.*second.*\$845\.50.*read this file/s,
      )
    }
    expect(reply!.html).toContain('&lt;b&gt;cut.pdf')
  })

  test('a reply asks about the same documents, for the same sender only', async () => {
    const { send } = await createMailbox()
    const opening = await send({ messageId: '<two@example.com>', attachments: [first] })
    expect(opening!.text).toContain('saw no question')
    const inReplyTo = `<${opening!.sesId}@email.amazonses.com>`
    const references = ['<two@example.com>', inReplyTo]
    const quoted = opening!.text!.replace(/^/gm, '> ')

    const followUp = await send({ from: SENDER.toUpperCase(), inReplyTo, text: `${text}\n\n${quoted}` })
    expect(followUp!.text).toMatch(/^## first\.pdf\s+What is the total due\?\s+\$3,210\.00[^?]*$/)
    expect((await send({ references: references[0], text }))!.text).toContain('$3,210.00')
    expect(await send({ references, text: `Thanks!\n\n${quoted}` })).toBeUndefined()
    expect((await send({ from: 'other@example.com', references, text }))!.text).toContain('I have no document')
    expect(await send({ references, text }, 'other@example.com')).toBeUndefined()
  })

  test("a reply's follow-up is resolved against the thread's earlier questions", async () => {
    const { send } = await createMailbox()
    const attachments = [{ filename: 'staff.txt', content: STAFF.bytes }]
    const opening = await send({ messageId: '<staff@example.com>', text: STAFF.question, attachments })
    const followUp = await send({ inReplyTo: `<${opening!.sesId}@email.amazonses.com>`, text: 'And 2023?' })
    expect(followUp!.text).toMatch(/2023\?\s+185/)
  })

  test('a message gets one reply, through a failed send and repeated delivery', async () => {
    const { receive, handlers, interceptors, sent } = await createMailbox()
    const message = { messageId: '<three@example.com>', text, attachments: [first] }
    const job = await receive(message)
    interceptors.push(({ response }) => response.writeHead(503).end('{}'))
    await expect(handlers.mail!(job, FIRST_ATTEMPT)).rejects.toMatchObject({ retryable: true })
    await Promise.allSettled([job, job].map((copy) => handlers.mail!(copy, FIRST_ATTEMPT)))
    await handlers.mail!(await receive(message), FIRST_ATTEMPT)
    expect(sent).toMatchObject([{ text: expect.stringContaining('$3,210.00') }])
  })

  test('a message gets one reply after a worker is killed part-way', async () => {
    const { receive, handlers, interceptors, sent, url } = await createMailbox()
    const sending = new Promise((resolve) => interceptors.push(resolve))
    const environment = { ...local.environment, AWS_ENDPOINT_URL: url, PINPAGE_MAIL_ALLOW: SENDER }
    await killAndRedeliver(await receive({ text, attachments: [first] }), handlers, sending, environment)
    expect(sent).toMatchObject([{ text: expect.stringContaining('$3,210.00') }])
  })

  test('only the last attempt reports an internal error, and without its details', async () => {
    const rerank = () => Promise.reject(new PinpageError('encoders_unavailable', 'The endpoint is asleep.'))
    const { receive, handlers, sent } = await createMailbox({
      ...local.engine,
      encoders: { ...local.engine.encoders, rerank },
    })
    const job = await receive({ text: 'Who sent the invoice?', attachments: [first] })
    await expect(handlers.mail!(job, FIRST_ATTEMPT)).rejects.toThrow('asleep')
    expect(sent).toEqual([])
    await expect(handlers.mail!(job, LAST_ATTEMPT)).rejects.toThrow('asleep')
    expect(sent).toMatchObject([{ text: expect.stringMatching(/^## first\.pdf\s+Something went wrong[^:]*$/) }])
  })
})

describe('pinpage mail', () => {
  async function runMailCommand(raw: Uint8Array | string, variables = {}) {
    const environment = { ...local.environment, PINPAGE_MAIL_ALLOW: 'example.com', ...variables }
    const { child } = startProgram(process.execPath, [COMMAND, 'mail'], environment)
    child.stdin!.end(raw)
    const result = { status: 0, stdout: '', stderr: '' }
    for (const name of ['stdout', 'stderr'] as const) child[name]!.on('data', (data) => (result[name] += data))
    ;[result.status] = await once(child, 'close')
    return result
  }
  const NO_REPLY = { status: 0, stdout: '', stderr: '' }

  test('prints the reply, and nothing for its own reply or a sender who is not allowed', async () => {
    const message = await createMail({ subject: text, attachments: [first] })
    const { status, stdout } = await runMailCommand(message)
    expect(status).toBe(0)
    expect(await PostalMime.parse(stdout)).toMatchObject({
      from: { address: BOT },
      to: [{ address: SENDER }],
      text: expect.stringContaining('$3,210.00'),
    })
    expect(await runMailCommand(stdout, { PINPAGE_MAIL_ALLOW: BOT })).toEqual(NO_REPLY)
    expect(await runMailCommand(message, { PINPAGE_MAIL_ALLOW: 'example.org' })).toEqual(NO_REPLY)
  })

  test('fails without an allow-list', async () => {
    expect(await runMailCommand(await createMail({ text }), { PINPAGE_MAIL_ALLOW: '' })).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('PINPAGE_MAIL_ALLOW'),
    })
  })

  test('answers relayed mail only after a DMARC pass, unless the check is skipped', async () => {
    const relayed = `Received: by mx.bot.example\r\n${await createMail({ text })}`
    const reply = { status: 0, stdout: expect.stringContaining(`To: ${SENDER}`) }
    expect(await runMailCommand(relayed)).toEqual({ ...NO_REPLY, stderr: expect.stringContaining('DMARC') })
    expect(await runMailCommand(relayed, { PINPAGE_MAIL_DMARC: 'skip' })).toMatchObject(reply)
    const results = 'Authentication-Results: mx.bot.example; dmarc=pass header.from=example.com'
    expect(await runMailCommand(`${results}\r\n${relayed}`)).toMatchObject(reply)
  })
})
