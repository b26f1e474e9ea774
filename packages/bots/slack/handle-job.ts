import { type Engine, withTenant } from '../../core/engine.ts'
import type { IndexedDocument } from '../../core/indexing/index-document.ts'
import type { Delivery, Job } from '../../core/ports/queue.ts'
import type { OnProgress } from '../../core/progress.ts'
import { runOnce } from '../../core/storage/lease.ts'
import { PREFIXES } from '../../service/prefixes.ts'
import type { BotWorker } from '../bot-worker.ts'
import { NOTICES } from '../notices.ts'
import { runCheckpointed } from '../records.ts'
import { createReport, type Report, throwIfRetryable } from '../report.ts'
import { findChannelFiles } from './channel-files.ts'
import { CHANNEL_REPORT_NAME, createChannelReport } from './channel-report.ts'
import { renderCitationImages } from './citation-images.ts'
import { createSlackClient, type SlackClient } from './client.ts'
import { deleteSlackFile } from './delete-file.ts'
import { getPermanentErrorCode } from './errors.ts'
import { fileDeletedSchema, SLACK_TENANT_PREFIX, type SlackFile, type SlackMessage, slackMessageSchema } from './job.ts'
import { createNoticeMessage, createReportMessage, type SlackContent } from './message.ts'
import { readSlackText, removeAllFilesRequest } from './questions.ts'
import { openSlackFile, resolveFiles } from './thread.ts'

const MAX_FILES = 10
const MAX_QUESTIONS = 5
const PROGRESS_INTERVAL_MS = 10_000

type ReplyContext = { message: SlackMessage; delivery: Delivery; engine: Engine; slack: SlackClient; keyPrefix: string }

export async function handleSlackJob(job: Job, delivery: Delivery, worker: BotWorker): Promise<void> {
  const { data: deletion } = fileDeletedSchema.safeParse(job)
  if (deletion) return deleteSlackFile(deletion.file_id, worker.engine)
  const message = slackMessageSchema.parse(job)
  const engine = withTenant(worker.engine, `${SLACK_TENANT_PREFIX}${message.channel.toLowerCase()}`)
  // Keyed by the message and not the event, since one message can arrive as both a mention and a direct message.
  const keyPrefix = `${PREFIXES.replies}${engine.tenant}/${message.ts}/`
  const reply = { message, delivery, engine, slack: createSlackClient(worker.settings), keyPrefix }
  await runOnce(engine.store, `${keyPrefix}lease`, () => answerMessage(reply), worker.lease)
}

async function answerMessage(reply: ReplyContext): Promise<void> {
  const { message, engine, slack } = reply
  const allFilesText = message.files.length === 0 ? removeAllFilesRequest(message.text) : undefined
  const { questions, isAcknowledgement } = readSlackText(allFilesText ?? message.text)
  if (questions.length === 0 && message.files.length === 0) {
    if (!isAcknowledgement) await postOnce('help', createNoticeMessage(NOTICES.help), reply)
    return
  }
  const files = allFilesText === undefined ? await resolveFiles(message, engine, slack.web) : []
  if (files.length === 0) await answerFromChannel(questions.slice(0, MAX_QUESTIONS), reply)
  // One file's failure doesn't prevent the answers for the others.
  const failures: unknown[] = []
  for (const file of files.slice(0, MAX_FILES)) {
    await answerFile(file, questions.slice(0, MAX_QUESTIONS), reply).catch((error) => failures.push(error))
  }
  const excess = [
    ...(files.length > MAX_FILES ? [NOTICES.tooMany(MAX_FILES, 'files')] : []),
    ...(questions.length > MAX_QUESTIONS ? [NOTICES.tooMany(MAX_QUESTIONS, 'questions')] : []),
  ]
  if (excess.length > 0) await postOnce('excess', createNoticeMessage(excess.join(' ')), reply)
  if (failures.length > 0) throw failures[0]
}

async function answerFromChannel(questions: readonly string[], reply: ReplyContext): Promise<void> {
  const { message, engine, slack } = reply
  const files = await findChannelFiles(message.channel, engine, slack)
  if (files.manifests.length + files.unread.length === 0) {
    await postOnce('no-file', createNoticeMessage(NOTICES.noFile), reply)
    return
  }
  await postReport({ id: 'channel', name: CHANNEL_REPORT_NAME }, reply, (onProgress) =>
    createChannelReport(files, questions, { ...engine, onProgress }, slack),
  )
}

function answerFile(file: SlackFile, questions: readonly string[], reply: ReplyContext): Promise<void> {
  const { message, engine, slack } = reply
  const name = file.name ?? 'Untitled'
  // A direct message is one conversation, since people seldom use threads there.
  const threadId = message.channel_type === 'im' ? message.channel : (message.thread_ts ?? message.ts)
  return postReport({ id: file.id, name }, reply, (onProgress) => {
    const open = (): Promise<IndexedDocument> => openSlackFile(file, { ...engine, onProgress }, slack)
    return createReport({ name, conversation: { threadId, messageId: message.ts }, open }, questions, engine)
  })
}

/** Posts a status message and then updates it with the answer, so that a retry can't answer twice. */
async function postReport(
  { id, name }: { id: string; name: string },
  reply: ReplyContext,
  computeReport: (onProgress: OnProgress) => Promise<Report>,
): Promise<void> {
  const { message, engine, slack, keyPrefix } = reply
  const { channel } = message
  const createStatusMessage = (note: string): SlackContent => createReportMessage({ name, findings: [], notes: [note] })

  await runCheckpointed(engine.store, `${keyPrefix}${id}-done`, async () => {
    const ts = await postOnce(id, createStatusMessage(NOTICES.working()), reply)
    const progress = createProgressReporter((note) =>
      slack.web.chat.update({ channel, ts, ...createStatusMessage(note) }),
    )
    const report = await computeReport(progress.onProgress)
    await progress.stop()
    throwIfRetryable(report, reply.delivery)
    await runCheckpointed(engine.store, `${keyPrefix}${id}-answered`, async () => {
      await slack.web.chat.update({ channel, ts, ...createReportMessage(report) })
      if (report.error) throw report.error
    })
    await uploadImages(report, reply)
  })
}

async function uploadImages(report: Report, { message, engine, slack }: ReplyContext): Promise<void> {
  const images = await renderCitationImages(report, engine)
  if (images.length === 0) return
  const thread_ts = message.thread_ts ?? message.ts
  try {
    await slack.web.filesUploadV2({ channel_id: message.channel, thread_ts, file_uploads: images })
  } catch (error) {
    // A workspace may forbid uploads or be full, and the answer is complete without its image.
    if (!getPermanentErrorCode(error)) throw error
  }
}

/** Posts in the message's thread, once for each `name`. Returns the post's timestamp. */
function postOnce(
  name: string,
  content: SlackContent,
  { message, engine, slack, keyPrefix }: ReplyContext,
): Promise<string> {
  return runCheckpointed(engine.store, `${keyPrefix}${name}-posted`, async () => {
    const { ts } = await slack.web.chat.postMessage({
      channel: message.channel,
      thread_ts: message.thread_ts ?? message.ts,
      unfurl_links: false,
      unfurl_media: false,
      ...content,
    })
    return ts!
  })
}

/** Reports progress at intervals. After `stop`, no late update can overwrite the answer. */
function createProgressReporter(show: (note: string) => Promise<unknown>): {
  onProgress: OnProgress
  stop(): Promise<void>
} {
  let nextUpdateAt = Date.now() + PROGRESS_INTERVAL_MS
  let lastUpdate: Promise<unknown> = Promise.resolve()
  return {
    onProgress(progress) {
      if (progress.unit !== 'pages' || Date.now() < nextUpdateAt) return
      nextUpdateAt = Date.now() + PROGRESS_INTERVAL_MS
      // A failed progress update must not fail the answer.
      lastUpdate = lastUpdate.then(() => show(NOTICES.working(progress))).catch(() => undefined)
    },
    async stop() {
      nextUpdateAt = Infinity
      await lastUpdate
    },
  }
}
