import pLimit from 'p-limit'
import { READ_CONCURRENCY } from '../../core/collections/update-index.ts'
import type { Engine } from '../../core/engine.ts'
import { getTenantPrefix } from '../../core/storage/keys.ts'
import { type Manifest, readManifestState } from '../../core/storage/manifest.ts'
import { readRecord, writeRecord } from '../records.ts'
import { isClientError } from '../report.ts'
import type { SlackClient } from './client.ts'
import { getPermanentErrorCode } from './errors.ts'
import { type SlackFile, slackFileSchema } from './job.ts'
import { getFileRecordKey, openSlackFile } from './thread.ts'

/** The documents that the conversation has, and its shared files that the bot hasn't read yet, latest first. */
export type ChannelFiles = { manifests: Manifest[]; unread: SlackFile[] }

const LISTED_FILE_COUNT = 200
// A picture counts only if it was sent to the bot. The rest are mostly screenshots, and the bot's own highlights.
const MEDIA_TYPE = /^(image|video|audio)\//

export async function findChannelFiles(channel: string, engine: Engine, slack: SlackClient): Promise<ChannelFiles> {
  const { store, tenant } = engine
  const keys = await Array.fromAsync(store.list(`${getTenantPrefix(tenant)}files/`), ({ key }) => key)
  const manifests = await pLimit(READ_CONCURRENCY).map(keys, async (key) => {
    const id = await readRecord<string>(store, key)
    return id ? (await readManifestState(id, engine)).manifest : undefined
  })
  const readKeys = new Set(keys.filter((_, index) => manifests[index]))
  const unreadableKeys = new Set(await Array.fromAsync(store.list(getUnreadablePrefix(tenant)), ({ key }) => key))
  const unread = (await listSharedFiles(channel, slack)).filter(
    ({ id }) => !readKeys.has(getFileRecordKey(tenant, id)) && !unreadableKeys.has(getUnreadablePrefix(tenant) + id),
  )
  return { manifests: manifests.filter((manifest) => manifest !== undefined), unread }
}

/** Undefined for a file that can't be read, which is then never downloaded for a collection again. */
export async function readChannelFile(
  file: SlackFile,
  engine: Engine,
  slack: SlackClient,
): Promise<Manifest | undefined> {
  try {
    return (await openSlackFile(file, engine, slack)).manifest
  } catch (error) {
    if (!isClientError(error)) throw error
    // A missing permission may be granted later.
    if (error.code !== 'forbidden')
      await writeRecord(engine.store, getUnreadablePrefix(engine.tenant) + file.id, error.code)
    return undefined
  }
}

/** Empty if the app may not list the conversation's files. */
async function listSharedFiles(channel: string, { web }: SlackClient): Promise<SlackFile[]> {
  try {
    const { files = [] } = await web.files.list({ channel, count: LISTED_FILE_COUNT })
    const documents = files.filter(({ mimetype = '', is_external }) => !is_external && !MEDIA_TYPE.test(mimetype))
    return slackFileSchema.array().parse(documents.toSorted((a, b) => (b.created ?? 0) - (a.created ?? 0)))
  } catch (error) {
    if (!getPermanentErrorCode(error)) throw error
    return []
  }
}

function getUnreadablePrefix(tenant: string): string {
  return `${getTenantPrefix(tenant)}unreadable-files/`
}
