import { capitalize } from 'es-toolkit'
import { z } from 'zod'
import { sha256Hex } from '../core/bytes.ts'
import { type ErrorBody, toErrorBody } from '../core/errors.ts'
import { extract } from '../core/extract/extract.ts'
import { decodeSchemaFile } from '../core/extract/ready-schemas.ts'
import { checkFileSize } from '../core/indexing/index-document.ts'
import type { Delivery, Job } from '../core/ports/queue.ts'
import type { Store, StoreEntry } from '../core/ports/store.ts'
import { runOnce } from '../core/storage/lease.ts'
import { answerQuery } from './answers.ts'
import { addFile, findDocumentOrDeferJob } from './documents.ts'
import { queueCollectionQuestions } from './inbox-collection.ts'
import { addUnlessDeleted } from './inbox-deletions.ts'
import {
  answerEach,
  COLLECTION_QUESTIONS_NAME,
  getParentPrefix,
  INSTRUCTION_FILE,
  MAX_QUESTIONS_BYTES,
  parseTenant,
  readQuestions,
} from './inbox-instructions.ts'
import { putResult, toDisplayName, withResultKey } from './inbox-results.ts'
import { findEntry, listEntries } from './objects.ts'
import { PREFIXES } from './prefixes.ts'
import { createInboxJobs } from './s3-events.ts'
import { type Service, scopeToTenant } from './service.ts'

/** The current state of a file and its directory's instructions. An event carries only a key, so order is irrelevant. */
type InboxFile = { entry: StoreEntry; questions?: Uint8Array; schema?: Uint8Array; stamp: string }

/** Indexes a file in the inbox. For a questions.txt or a schema.json, it queues each file in the same directory. */
export async function handleInbox(job: Job, service: Service, { isLastAttempt }: Delivery): Promise<void> {
  const { key } = z.object({ key: z.string() }).parse(job)
  const { store } = service.engine
  if (key.endsWith(`/${COLLECTION_QUESTIONS_NAME}`)) return queueCollectionQuestions(key, service)
  if (INSTRUCTION_FILE.test(key)) return service.queue.send(await createSiblingJobs(key, store))
  const file = await statInboxFile(key, store)
  if (!file) return
  await runOrWriteError(file, undefined, isLastAttempt, store, async (onLeaseAcquired) => {
    const tenant = parseTenant(key)
    checkFileSize(file.entry.size)
    const bytes = (await store.get(key))?.bytes
    if (!bytes) return
    const id = await sha256Hex(bytes)
    await runOnce(store, await getReceiptKey(file, id, 'taken'), async () => {
      onLeaseAcquired()
      const [name, tenantService] = [toDisplayName(key.slice(key.lastIndexOf('/') + 1)), scopeToTenant(service, tenant)]
      await addUnlessDeleted(file.entry, id, tenantService, () => addFile(bytes, { name }, tenantService))
      await service.queue.send([{ kind: 'inbox-answer', tenant, key, id, stamp: file.stamp }])
    })
  })
}

export async function handleInboxAnswer(job: Job, service: Service, { isLastAttempt }: Delivery): Promise<void> {
  const { key, id, stamp } = z.object({ key: z.string(), id: z.string(), stamp: z.string() }).parse(job)
  const { store } = service.engine
  const file = await statInboxFile(key, store)
  // The file or its instructions have changed, and that change has its own job.
  if (file?.stamp !== stamp) return
  await runOrWriteError(file, id, isLastAttempt, store, async (onLeaseAcquired) => {
    const document = await findDocumentOrDeferJob(id, job, service)
    if (!document) return
    await runOnce(store, await getReceiptKey(file, id, 'answered'), async () => {
      onLeaseAcquired()
      if (!file.questions && !file.schema) return withResultKey(key, (resultKey) => store.delete(resultKey))
      const schema = file.schema && decodeSchemaFile(file.schema, 'schema.json')
      const answers =
        file.questions &&
        (await answerEach(readQuestions(file.questions), (question) =>
          answerQuery([document], { question }, service.engine),
        ))
      const extraction = schema ? await extract({ documents: [document], schema, engine: service.engine }) : {}
      await writeResult(file, { document: id, status: 'ready', answers, ...extraction }, store)
    })
  })
  await queueCollectionQuestions(key, service)
}

/** Writes a failed result for an error that won't be retried. `task` calls `onLeaseAcquired` once it has the lease. */
async function runOrWriteError(
  file: InboxFile,
  id: string | undefined,
  isLastAttempt: boolean,
  store: Store,
  task: (onLeaseAcquired: () => void) => Promise<void>,
): Promise<void> {
  let hasLease = false
  try {
    await task(() => {
      hasLease = true
    })
  } catch (cause) {
    const error = toErrorBody(cause)
    if (error.retryable && (!isLastAttempt || (error.code === 'busy' && !hasLease))) throw cause
    // So that a transient error isn't recorded as completed work.
    if (id && error.retryable) await store.delete(await getReceiptKey(file, id, 'taken'))
    await writeResult(file, { document: id, status: 'failed', error }, store)
  }
}

async function writeResult(
  { entry, stamp }: InboxFile,
  outcome: { document?: string; status: 'ready' | 'failed'; answers?: object[]; error?: ErrorBody },
  store: Store,
): Promise<void> {
  if ((await statInboxFile(entry.key, store))?.stamp !== stamp) return
  await putResult(entry.key, outcome, store)
}

async function statInboxFile(key: string, store: Store): Promise<InboxFile | undefined> {
  const prefix = getParentPrefix(key)
  const [entry, questions, schema] = await Promise.all([
    findEntry(store, key),
    readInstructions(prefix, 'questions.txt', store),
    readInstructions(prefix, 'schema.json', store),
  ])
  if (!entry) return undefined
  // Stored receipts have this stamp, so a missing schema adds nothing to it.
  const metadata = [entry, questions?.entry, questions?.hash, ...(schema ? [schema.entry, schema.hash] : [])]
  return { entry, questions: questions?.bytes, schema: schema?.bytes, stamp: await sha256Hex(JSON.stringify(metadata)) }
}

/** Lists by the common spellings, since listing the whole directory for each of its files takes quadratic time. */
async function readInstructions(
  prefix: string,
  name: string,
  store: Store,
): Promise<{ entry: StoreEntry; bytes?: Uint8Array; hash?: string } | undefined> {
  const stem = name.slice(0, name.indexOf('.') + 1)
  const spellings = [stem, capitalize(stem), stem.toUpperCase()]
  const entries = await Promise.all(spellings.map((start) => listEntries(store, prefix + start)))
  const entry = entries.flat().find(({ key }) => key.slice(prefix.length).toLowerCase() === name)
  if (!entry) return undefined
  const bytes = (await store.get(entry.key, { offset: 0, length: MAX_QUESTIONS_BYTES + 1 }))?.bytes
  return { entry, bytes, hash: bytes && (await sha256Hex(bytes)) }
}

async function createSiblingJobs(instructionKey: string, store: Store): Promise<Job[]> {
  const prefix = getParentPrefix(instructionKey)
  const keys = (await listEntries(store, prefix)).map(({ key }) => key)
  return keys.filter((key) => getParentPrefix(key) === prefix && !INSTRUCTION_FILE.test(key)).flatMap(createInboxJobs)
}

async function getReceiptKey({ stamp }: InboxFile, id: string, step: 'taken' | 'answered'): Promise<string> {
  return `${PREFIXES.inboxReceipts}${await sha256Hex(stamp + id)}-${step}`
}
