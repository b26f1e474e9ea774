import type { ConversationsRepliesResponse, WebClient } from '@slack/web-api'
import { uniqBy } from 'es-toolkit'
import type { Engine } from '../../core/engine.ts'
import { type IndexedDocument, indexBytes, reopenDocument } from '../../core/indexing/index-document.ts'
import { getTenantPrefix } from '../../core/storage/keys.ts'
import { readRecord, writeRecord } from '../records.ts'
import type { SlackClient } from './client.ts'
import { getPermanentErrorCode } from './errors.ts'
import { type SlackFile, type SlackMessage, slackFileSchema } from './job.ts'

type SharedFiles = { ts: string; files: SlackFile[] }

/** The files that a message is about: its own, or else its thread's, latest first. */
export async function resolveFiles(message: SlackMessage, engine: Engine, web: WebClient): Promise<SlackFile[]> {
  const { store } = engine
  const { ts, thread_ts: thread = ts } = message
  const threadsPrefix = `${getTenantPrefix(engine.tenant)}threads/`
  const [threadPrefix, latestKey] = [`${threadsPrefix}${thread}/`, `${threadsPrefix}latest.json`]

  let files = message.files
  if (files.length === 0 && thread !== ts) {
    const shared = await Array.fromAsync(
      store.list(threadPrefix),
      async ({ key }) => (await readRecord<SharedFiles>(store, key))!,
    )
    if (shared.length === 0) shared.push(...(await fetchHistoryFiles(message, web)))
    const earlier = shared.filter((other) => Number(other.ts) < Number(ts)).reverse()
    return uniqBy(
      earlier.flatMap((other) => other.files),
      (file) => file.id,
    )
  }
  if (message.channel_type === 'im') {
    // People seldom use threads in a direct message, so there a question is about the last files sent.
    const latest = await readRecord<SharedFiles>(store, latestKey)
    if (files.length === 0) files = latest?.files ?? []
    else if (Number(latest?.ts ?? 0) < Number(ts)) await writeRecord(store, latestKey, { ts, files })
  }
  // Written before any slow work, so that a follow-up needn't wait for it.
  if (files.length > 0) await writeRecord(store, `${threadPrefix}${ts}.json`, { ts, files })
  return files
}

/** The files shared in a thread before the bot was mentioned. Empty if the app may not read the history. */
async function fetchHistoryFiles({ channel, thread_ts }: SlackMessage, web: WebClient): Promise<SharedFiles[]> {
  const shared: SharedFiles[] = []
  try {
    // A page may be short or empty though more follow.
    for await (const page of web.paginate('conversations.replies', { channel, ts: thread_ts })) {
      for (const { ts = '', files = [], bot_id } of (page as ConversationsRepliesResponse).messages ?? []) {
        // A deleted file stays in its message as a tombstone.
        const existingFiles = files.filter(({ mode }) => mode !== 'tombstone')
        if (!bot_id) shared.push({ ts, files: slackFileSchema.array().parse(existingFiles) })
      }
    }
  } catch (error) {
    if (!getPermanentErrorCode(error)) throw error
  }
  return shared
}

/** The record's value is the id of the file's document. */
export function getFileRecordKey(tenant: string, fileId: string): string {
  return `${getTenantPrefix(tenant)}files/${fileId}.json`
}

/** Downloads and indexes a file, unless this conversation has done so. */
export async function openSlackFile(file: SlackFile, engine: Engine, slack: SlackClient): Promise<IndexedDocument> {
  const key = getFileRecordKey(engine.tenant, file.id)
  const id = await readRecord<string>(engine.store, key)
  const cached = id && (await reopenDocument(id, engine))
  if (cached) return cached
  const document = await indexBytes(await slack.download(file), engine, { name: file.name ?? undefined })
  await writeRecord(engine.store, key, document.manifest.id)
  return document
}
