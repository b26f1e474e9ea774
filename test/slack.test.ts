import sharp from 'sharp'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createBotEngine, killAndRedeliver, LAST_ATTEMPT } from '../packages/bots/testing/bot-engine.ts'
import { createInvoice, STAFF } from '../packages/bots/testing/documents.ts'
import { createEventCallback, createSignedRequest } from '../packages/bots/testing/slack-events.ts'
import { sendSignInPage } from '../packages/bots/testing/slack-server.ts'
import { createSlackWorkspace } from '../packages/bots/testing/slack-workspace.ts'
import { sha256Hex } from '../packages/core/bytes.ts'
import { listStoreKeys } from '../packages/core/testing/store-contract.ts'
import { startServer } from '../packages/local/server/server.ts'
import { PREFIXES } from '../packages/service/prefixes.ts'
import { type Exchange, startTestServer } from './testing/loopback.ts'
import { readLockedInvoice } from './testing/service.ts'

const { engine, settings, environment } = await createBotEngine()
const [FIRST, SECOND] = [await createInvoice('$3,210.00'), await createInvoice('$845.50')]
const text = '<@UBOT> what is the total due?'
const DIRECT = { type: 'message', channel_type: 'im' }

const respondWithStatus =
  (code: number, headers = {}) =>
  ({ response }: Exchange) =>
    response.writeHead(code, headers).end()
const respondWithError =
  (error: string) =>
  ({ response }: Exchange) =>
    response.end(JSON.stringify({ ok: false, error }))

describe('replies', () => {
  test('show that work has begun, then the answer, page, quote and image, in the thread', async () => {
    const { slack, sendMessage } = await createSlackWorkspace(engine)
    const { ts, replies } = await sendMessage({ text, files: [slack.addFile('first.pdf', FIRST)] })
    expect(slack.calls.slice(0, 2)).toEqual(['chat.postMessage', 'download'])
    expect(replies).toEqual([expect.stringMatching(/^first\.pdf\n\$3,210\.00\nPage 2\n.*Total due/)])
    expect(slack.messages[0]).toMatchObject({ channel: 'C1', thread_ts: ts })
    expect(slack.images).toMatchObject([{ channel: 'C1', thread_ts: ts, title: 'Page 2 of first.pdf' }])
    const { channels } = await sharp(slack.images[0]!.png).stats()
    expect(channels[2]!.mean, 'a yellow highlight lowers the blue channel').toBeLessThan(channels[0]!.mean)
  })

  test("answer for each file, and a follow-up uses the thread's files without fetching them again", async () => {
    const { slack, sendMessage } = await createSlackWorkspace(engine)
    const { ts, replies } = await sendMessage({
      text,
      files: [slack.addFile('a.pdf', FIRST), slack.addFile('b.pdf', SECOND)],
    })
    expect(replies).toEqual([expect.stringContaining('$3,210.00'), expect.stringContaining('$845.50')])
    const followUp = await sendMessage({ thread_ts: ts, text: '<@UBOT> Who is the captain of the ship?' })
    expect(followUp.replies).toEqual(Array(2).fill(expect.stringMatching(/No answer found\.\nNearest pages: \d/)))
    expect(slack.calls.filter((call) => call === 'download')).toHaveLength(2)

    expect((await sendMessage({ text, channel: 'C2', thread_ts: ts })).replies).toEqual([
      expect.stringContaining('I have no document'),
    ])
  })

  test("to a question with no file come from the channel's files, each downloaded once", async () => {
    const { slack, sendMessage } = await createSlackWorkspace(engine)
    const channel = 'C3'
    const shared = slack.addFile('shared.txt', Buffer.from('Invoice number: INV-7733\n\nTotal due: $77.30\n'))
    const picture = { ...slack.addFile('page-1.png', Buffer.of(1)), mimetype: 'image/png' }
    slack.channelFiles.set(channel, [shared, picture, slack.addFile('damaged.pdf', Buffer.from('%PDF-1.7'))])
    const { ts } = await sendMessage({ channel, text: '<@UBOT>', files: [slack.addFile('first.pdf', FIRST)] })

    const answered = await sendMessage({ channel, text: '<@UBOT> What is the total due on invoice INV-7733?' })
    expect(answered.replies).toEqual([expect.stringContaining('$77.30\nshared.txt, Page 1')])
    expect(slack.images).toMatchObject([{ channel, title: 'Page 1 of shared.txt' }])
    const inThread = {
      channel,
      thread_ts: ts,
      text: '<@UBOT> Across all files: what is the total due on invoice 9999?',
    }
    expect((await sendMessage(inThread)).replies).toEqual([expect.stringContaining('No document has "9999".')])
    expect(slack.calls.filter((call) => call === 'download')).toHaveLength(3)
  })

  test("resolve a follow-up against the thread's earlier questions", async () => {
    const { slack, sendMessage } = await createSlackWorkspace(engine)
    const { ts } = await sendMessage({
      text: `<@UBOT> ${STAFF.question}`,
      files: [slack.addFile('staff.txt', STAFF.bytes)],
    })
    const { replies } = await sendMessage({ thread_ts: ts, text: '<@UBOT> And in 2023?' })
    expect(replies).toEqual([expect.stringMatching(/^staff\.txt\n185/)])
  })

  test('in a direct message use the last file sent, with no thread needed', async () => {
    const { slack, sendMessage } = await createSlackWorkspace(engine)
    const upload = await sendMessage({
      ...DIRECT,
      channel: 'D1',
      subtype: 'file_share',
      files: [slack.addFile('a.pdf', FIRST)],
    })
    expect(upload.replies).toEqual([expect.stringContaining('(2 pages), but saw no question')])
    expect((await sendMessage({ ...DIRECT, channel: 'D1', text: 'total due' })).replies[0]).toContain('$3,210.00')
    expect((await sendMessage({ ...DIRECT, channel: 'D1', text: 'thanks!' })).replies).toEqual([])
    expect((await sendMessage({ ...DIRECT, channel: 'D1', text: 'help' })).replies[0]).toContain('Send me a document')
    expect((await sendMessage({ ...DIRECT, channel: 'D2', text })).replies[0]).toContain('I have no document')
  })

  test('use a file from before the mention where the history can be read, and one that comes as an id', async () => {
    const { slack, sendMessage } = await createSlackWorkspace(engine)
    const messages = [{ ts: '1600000000.000001', files: [{ id: slack.addFile('a.pdf', FIRST).id }] }]
    slack.intercept('conversations.replies', ({ response }) => response.end(JSON.stringify({ ok: true, messages })))
    expect((await sendMessage({ text, thread_ts: messages[0]!.ts })).replies[0]).toContain('$3,210.00')
  })

  test('search every page of the history, past an error and a deleted file', async () => {
    const { slack, receiveEvent, runJob } = await createSlackWorkspace(engine)
    const respondWithPage =
      (messages: object[], next_cursor = '') =>
      ({ response }: Exchange) =>
        response.end(JSON.stringify({ ok: true, messages, response_metadata: { next_cursor } }))
    slack.intercept(
      'conversations.replies',
      respondWithError('internal_error'),
      respondWithPage([{ ts: '1600000000.000002', files: [{ id: 'FGONE', mode: 'tombstone' }] }], 'second'),
      respondWithPage([], 'third'),
      respondWithPage([{ ts: '1600000000.000003', files: [slack.addFile('a.pdf', FIRST)] }]),
    )
    const job = await receiveEvent({ text, thread_ts: '1600000000.000002' })
    await expect(runJob(job)).rejects.toThrow('internal_error')
    await runJob(job)
    expect(slack.messages).toMatchObject([{ text: expect.stringContaining('$3,210.00') }])
  })

  test('say that a file has been deleted, and go without a image where uploads are off', async () => {
    const { slack, sendMessage } = await createSlackWorkspace(engine)
    slack.intercept('files.info', respondWithError('file_deleted'))
    slack.intercept('files.getUploadURLExternal', respondWithError('file_uploads_disabled'))
    expect((await sendMessage({ text, files: [{ id: 'FGONE' }, slack.addFile('a.pdf', FIRST)] })).replies).toEqual([
      expect.stringContaining('no longer in Slack'),
      expect.stringContaining('$3,210.00'),
    ])
    expect(slack.images).toEqual([])
  })

  test("say why a file can't be read, and answer for the rest", async () => {
    const { slack, sendMessage } = await createSlackWorkspace(engine)
    slack.intercept('download', sendSignInPage)
    const files = [
      slack.addFile('private.pdf', FIRST),
      slack.addFile('<!channel>.pdf', FIRST.subarray(0, 60)),
      slack.addFile('locked.pdf', await readLockedInvoice()),
      { ...slack.addFile('huge.pdf', FIRST), size: 2e9 },
      slack.addFile('good.pdf', FIRST),
    ]
    expect((await sendMessage({ text, files })).replies).toEqual(
      ['files:read', "&lt;!channel&gt;.pdf\nI couldn't read", 'unlocked copy', 'the limit is', '$3,210.00'].map(
        (words) => expect.stringContaining(words),
      ),
    )
  })
})

test("deleting a file in Slack deletes each conversation's copy, and no other document", async () => {
  const { slack, sendMessage } = await createSlackWorkspace(engine)
  const [deleted, kept] = [slack.addFile('a.pdf', FIRST), slack.addFile('b.pdf', SECOND)]
  const channels = ['C7', 'C70', 'C8']
  for (const channel of channels) await sendMessage({ channel, files: [deleted, kept] })
  expect((await sendMessage({ type: 'file_deleted', file_id: deleted.id })).replies).toEqual([])
  for (const channel of channels) {
    const prefix = `slack-${channel.toLowerCase()}/`
    const documentKeys = await listStoreKeys(engine.store, `${prefix}documents/`)
    expect(new Set(documentKeys.map((key) => key.split('/')[2]))).toEqual(new Set([await sha256Hex(SECOND)]))
    expect(await listStoreKeys(engine.store, `${prefix}files/`)).toEqual([`${prefix}files/${kept.id}.json`])
  }
})

test('the server acknowledges before it works, and answers a redelivered event once', async () => {
  const { slack, settings: secrets } = await createSlackWorkspace(engine)
  const server = await startServer({ engine, settings: { ...settings, ...secrets } })
  onTestFinished(server.close)
  const download = new Promise<Exchange>((resolve) => slack.intercept('download', resolve))
  const request = createSignedRequest(
    createEventCallback({ channel: 'C3', text, files: [slack.addFile('a.pdf', FIRST)] }),
  )
  for (const _ of ['first', 'again']) expect((await fetch(`${server.url}/slack/events`, request)).status).toBe(200)
  ;(await download).response.end(FIRST)
  await expect.poll(() => listStoreKeys(engine.store, PREFIXES.queue), { timeout: 120_000 }).toEqual([])
  expect(slack.messages).toMatchObject([{ text: expect.stringContaining('$3,210.00') }])
})

test('the token goes to no other host, by a link, a redirect or an upload', async () => {
  const { slack, sendMessage } = await createSlackWorkspace(engine)
  const foreign = await startTestServer(({ response }) => response.end(FIRST))
  const link = { ...slack.addFile('a.pdf', FIRST), url_private_download: `${foreign.url}/a.pdf` }
  const external = { ...slack.addFile('b.pdf', FIRST), is_external: true }
  const { replies } = await sendMessage({ text, files: [link, external] })
  expect(replies).toEqual(Array(2).fill(expect.stringContaining("isn't stored in Slack")))
  expect(foreign.requests).toEqual([])

  slack.intercept('download', respondWithStatus(302, { location: `${foreign.url}/moved.pdf` }))
  const offer = JSON.stringify({ ok: true, file_id: 'F1', upload_url: `${foreign.url}/upload` })
  slack.intercept('files.getUploadURLExternal', ({ response }) => response.end(offer))
  expect((await sendMessage({ text, files: [slack.addFile('c.pdf', FIRST)] })).replies[0]).toContain('$3,210.00')
  expect(foreign.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
    ['/moved.pdf', undefined],
    ['/upload', undefined],
  ])
})

describe('one reply', () => {
  async function setUpQuestion() {
    const workspace = await createSlackWorkspace(engine)
    const { slack, receiveEvent } = workspace
    const job = await receiveEvent({ text, files: [slack.addFile('a.pdf', FIRST)] })
    function expectOneAnswer() {
      expect(slack.messages).toMatchObject([{ text: expect.stringContaining('$3,210.00') }])
      expect(slack.images).toHaveLength(1)
    }
    return { ...workspace, job, expectOneAnswer }
  }

  test('results from repeated and overlapping deliveries', async () => {
    const { job, runJob, receiveEvent, expectOneAnswer } = await setUpQuestion()
    await Promise.allSettled([runJob(job), runJob(job)])
    await runJob(await receiveEvent({ ...job, ...DIRECT }))
    expectOneAnswer()
  })

  test('comes after each step has failed once', async () => {
    const { slack, job, runJob, expectOneAnswer } = await setUpQuestion()
    slack.intercept('download', respondWithStatus(503))
    const methods = ['chat.postMessage', 'chat.update', 'files.completeUploadExternal']
    for (const method of methods) slack.intercept(method, respondWithError('service_unavailable'))
    for (let failure = 0; failure < 4; failure++) await expect(runJob(job)).rejects.toThrow(/unavailable|503/)
    await runJob(job)
    expectOneAnswer()
  })

  test('is retried after a rate limit', async () => {
    const { slack, job, runJob, expectOneAnswer } = await setUpQuestion()
    slack.intercept('chat.postMessage', respondWithStatus(429, { 'retry-after': '1' }))
    await runJob(job)
    expectOneAnswer()
  })

  test('reports an error when the last attempt fails', async () => {
    const { slack, job, runJob } = await setUpQuestion()
    slack.intercept('download', respondWithStatus(503))
    await expect(runJob(job, LAST_ATTEMPT)).rejects.toMatchObject({ code: 'download_failed' })
    expect(slack.messages).toMatchObject([{ text: expect.stringContaining('Something went wrong') }])
  })

  test('comes after a worker is killed part-way', async () => {
    const { slack, job, handlers, environment: secrets, expectOneAnswer } = await setUpQuestion()
    const downloading = new Promise((resolve) => slack.intercept('download', resolve))
    await killAndRedeliver(job, handlers, downloading, { ...environment, ...secrets })
    expectOneAnswer()
  })
})
