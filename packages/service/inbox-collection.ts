// Answers the questions in a collection-questions.txt from all the files in its directory.

import pLimit from 'p-limit'
import { z } from 'zod'
import { encodeJson, sha256Hex } from '../core/bytes.ts'
import { askCollection } from '../core/collections/ask-collection.ts'
import { createFixedCollection } from '../core/collections/collection.ts'
import { READ_CONCURRENCY } from '../core/collections/update-index.ts'
import { toErrorBody } from '../core/errors.ts'
import { LIMITS } from '../core/limits.ts'
import type { Delivery, Job } from '../core/ports/queue.ts'
import type { Store, StoreEntry } from '../core/ports/store.ts'
import { runOnce } from '../core/storage/lease.ts'
import { type Manifest, readManifestState } from '../core/storage/manifest.ts'
import { getDocumentInfo } from './documents.ts'
import {
  answerEach,
  COLLECTION_QUESTIONS_NAME,
  getParentPrefix,
  INSTRUCTION_FILE,
  MAX_QUESTIONS_BYTES,
  parseTenant,
  readQuestions,
} from './inbox-instructions.ts'
import { putResult, toDisplayName } from './inbox-results.ts'
import { findEntry, listEntries, readJson } from './objects.ts'
import { PREFIXES } from './prefixes.ts'
import { createInboxJobs } from './s3-events.ts'
import { type Service, scopeToTenant } from './service.ts'

const stateSchema = z.object({
  /** When the directory was last listed. That run covers every job queued before. */
  listedAt: z.number(),
  /** Identifies the questions and the documents of the last result. */
  resultStamp: z.string().optional(),
  /** By the hash of each file's key, size and time, so that a file is read once. */
  ids: z.record(z.string(), z.string()),
})

type State = z.infer<typeof stateSchema>
type Member = { manifest: Manifest; file: string }

/** Queues the collection questions in the directory of `key`, if it has any. */
export async function queueCollectionQuestions(key: string, { engine, queue }: Service): Promise<void> {
  const questionsKey = getParentPrefix(key) + COLLECTION_QUESTIONS_NAME
  if (!(await findEntry(engine.store, questionsKey))) return
  await queue.send([{ kind: 'inbox-collection', key: questionsKey, queuedAt: Date.now() }])
}

export async function handleInboxCollection(job: Job, service: Service, { isLastAttempt }: Delivery): Promise<void> {
  const { key, queuedAt } = z.object({ key: z.string(), queuedAt: z.number() }).parse(job)
  try {
    await answerDirectory(key, queuedAt, scopeToTenant(service, parseTenant(key)))
  } catch (cause) {
    const error = toErrorBody(cause)
    if (error.retryable && (!isLastAttempt || error.code === 'busy')) throw cause
    await putResult(key, { status: 'failed', error }, service.engine.store)
  }
}

async function answerDirectory(key: string, queuedAt: number, service: Service): Promise<void> {
  const { engine } = service
  const { store } = engine
  const stateKey = `${PREFIXES.inboxReceipts}${await sha256Hex(key)}-collection`
  const previous = (await readJson(store, stateKey, stateSchema)).value
  if (previous && previous.listedAt > queuedAt) return
  const state: State = { listedAt: Date.now(), resultStamp: previous?.resultStamp, ids: {} }
  const entries = await listEntries(store, getParentPrefix(key))
  const questionsEntry = entries.find((entry) => entry.key === key)
  const questionBytes = (await store.get(key, { offset: 0, length: MAX_QUESTIONS_BYTES + 1 }))?.bytes
  if (!questionsEntry || !questionBytes) return
  const questions = readQuestions(questionBytes, COLLECTION_QUESTIONS_NAME)

  const files = entries.filter((entry) => isDocumentOf(getParentPrefix(key), entry))
  const ids: string[] = []
  for (const entry of files) ids.push(await readDocumentId(entry, previous, state, store))
  const members = await findMembers(files, ids, service)
  if (members) {
    const stamp = await sha256Hex(
      JSON.stringify([questionsEntry, questions, members.map(({ manifest, file }) => [manifest.id, file])]),
    )
    const collection = createFixedCollection(members, engine)
    const writeAnswers = async (): Promise<void> => {
      const answers = await answerEach(questions, (question) => askCollection({ question, collection, engine }))
      await putResult(key, { status: 'ready', documentCount: collection.ids!.length, answers }, store)
    }
    const leaseKey = `${PREFIXES.inboxReceipts}${await sha256Hex(`${state.resultStamp} ${stamp}`)}-answered`
    if (stamp !== state.resultStamp) await runOnce(store, leaseKey, writeAnswers)
    state.resultStamp = stamp
  }
  await store.put(stateKey, encodeJson(state))
}

function isDocumentOf(prefix: string, { key, size }: StoreEntry): boolean {
  const isVisible = createInboxJobs(key).length > 0
  return getParentPrefix(key) === prefix && isVisible && !INSTRUCTION_FILE.test(key) && size <= LIMITS.fileBytes
}

async function readDocumentId(
  entry: StoreEntry,
  previous: State | undefined,
  state: State,
  store: Store,
): Promise<string> {
  const stamp = await sha256Hex(JSON.stringify(entry))
  state.ids[stamp] = previous?.ids[stamp] ?? (await sha256Hex((await store.get(entry.key))?.bytes ?? new Uint8Array()))
  return state.ids[stamp]
}

/** Undefined while a file is being indexed. That file's job queues the questions again. */
async function findMembers(files: StoreEntry[], ids: string[], service: Service): Promise<Member[] | undefined> {
  let isIndexing = false
  const members = await pLimit(READ_CONCURRENCY).map(files, async ({ key }, index) => {
    const { manifest } = await readManifestState(ids[index]!, service.engine)
    if (manifest) return manifest.locked ? [] : [{ manifest, file: toDisplayName(key.slice(PREFIXES.inbox.length)) }]
    const info = await getDocumentInfo(ids[index]!, service)
    if (info && !info.error && !info.locked) isIndexing = true
    return []
  })
  return isIndexing ? undefined : members.flat()
}
