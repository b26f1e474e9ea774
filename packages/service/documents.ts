import { sha256Hex } from '../core/bytes.ts'
import { PinpageError } from '../core/errors.ts'
import { createDocumentFile } from '../core/indexing/document-file.ts'
import { getSearchFingerprint } from '../core/indexing/fingerprints.ts'
import {
  checkFileSize,
  findDocument,
  type IndexedDocument,
  type IndexOptions,
  readCurrentManifest,
} from '../core/indexing/index-document.ts'
import type { Job } from '../core/ports/queue.ts'
import { finishInterruptedDeletion, hasSource } from '../core/storage/documents.ts'
import { createDocumentNotFoundError, getManifestKey } from '../core/storage/keys.ts'
import { type Manifest, readManifestState } from '../core/storage/manifest.ts'
import { putSource } from '../core/storage/source.ts'
import type { DocumentInfo } from './document-info.ts'
import { createIndexJob, indexLocked, requeueUnstartedRun } from './index-jobs.ts'
import { findEntry } from './objects.ts'
import { getUploadKey } from './prefixes.ts'
import { beginRun, getRunInfo, type Run, type RunMetadata, readRun } from './run.ts'
import type { Service } from './service.ts'
import { type Deadline, deferJob, pollDocument, sendDeferredJobs } from './waiting.ts'

/** Undefined if the document doesn't exist. Starts indexing a stored source that has no run and no manifest. */
export async function getDocumentInfo(id: string, service: Service): Promise<DocumentInfo | undefined> {
  const { engine } = service
  // A run ends after its manifest is written, so reading in this order never misses both.
  const run = await readRun(id, engine)
  const { manifest, isDeleted, formatError } = await readManifestState(id, engine)
  if (formatError) throw formatError
  if (isDeleted) return undefined
  if (manifest && (!run || manifest.recipe === (await getSearchFingerprint(engine)))) return toDocumentInfo(manifest)
  if (run) return requeueUnstartedRun(run, service).then(() => getRunInfo(run, engine))
  return (await hasSource(id, engine)) ? getRunInfo(await queueRun(id, {}, service), engine) : undefined
}

/** Has no `document` while it is being indexed. */
export type AddFileResult = { id: string; document?: IndexedDocument }

/** Stores a file and starts indexing it, unless it is ready. A file that fails to open leaves nothing in the store. */
export async function addFile(
  bytes: Uint8Array,
  { name, password }: IndexOptions,
  service: Service,
  deadline?: Deadline,
): Promise<AddFileResult> {
  const { engine } = service
  checkFileSize(bytes.length)
  const id = await sha256Hex(bytes)
  const cached = await findDocument(id, engine, password, bytes)
  if (cached) return { id, document: cached }
  await openAndStart(id, { name, password, bytes }, service, deadline)
  return { id }
}

/** Adds a file, and waits for it until the deadline. */
export async function addFileAndWait(
  bytes: Uint8Array,
  options: IndexOptions,
  service: Service,
  deadline: Deadline,
): Promise<AddFileResult> {
  const { id, document: cached } = await addFile(bytes, options, service, deadline)
  const document =
    cached ?? (await waitForDocument(id, { password: options.password, started: true }, service, deadline))
  return { id, document: document && { ...document, bytes } }
}

/** Starts indexing a presigned upload, if it exists. A worker verifies its hash, since it may be very large. */
export async function addUpload(id: string, name: string | undefined, service: Service): Promise<boolean> {
  const { store, tenant } = service.engine
  if (!(await findEntry(store, getUploadKey(tenant, id)))) return false
  await finishInterruptedDeletion(id, service.engine)
  // If the upload repairs a source, the document isn't ready until the worker has stored it.
  await store.delete(getManifestKey(tenant, id))
  await queueRun(id, { name, uploaded: true }, service)
  return true
}

export type WaitOptions = {
  password?: string
  /** This request started the indexing, so a failure is reported rather than retried. */
  started?: boolean
}

/** Waits for a document, and restarts indexing if that can succeed. Undefined if it is still being indexed. */
export async function waitForDocument(
  id: string,
  { password, started = false }: WaitOptions,
  service: Service,
  deadline: Deadline,
): Promise<IndexedDocument | undefined> {
  const { engine } = service
  return pollDocument(id, engine, deadline, async () => {
    const document = await findDocument(id, engine, password)
    if (document) return document
    const info = await getDocumentInfo(id, service)
    if (!info) throw createDocumentNotFoundError()
    if (info.status === 'ready' && (await readCurrentManifest(id, engine))) return findDocument(id, engine, password)
    if (info.error && (started || !canRestart(info))) throw toIndexingError(info)
    if (!started && (info.status !== 'indexing' || info.locked)) {
      started = true
      await restartIndexing(info, password, service, deadline)
    }
    return undefined
  })
}

/** The document if it is ready. Otherwise `job` is deferred, and is queued again when indexing ends. */
export async function findDocumentOrDeferJob(
  id: string,
  job: Job,
  service: Service,
): Promise<IndexedDocument | undefined> {
  const { engine } = service
  const info = await getDocumentInfo(id, service)
  if (!info) throw createDocumentNotFoundError()
  if (info.error) throw toIndexingError(info)
  const document = await findDocument(id, engine)
  if (document) return document
  if (info.status === 'ready') await restartIndexing(info, undefined, service)
  await deferJob(id, job, engine)
  if ((await getDocumentInfo(id, service))?.status !== 'indexing') await sendDeferredJobs(id, service)
  return undefined
}

/** Whether a retry or a password may resolve the error. */
export function canRestart({ error }: DocumentInfo): boolean {
  return !error || error.retryable || ['password_required', 'model_missing'].includes(error.code)
}

/** Reindexes a stored file, reusing what earlier runs have stored. */
async function restartIndexing(
  info: DocumentInfo,
  password: string | undefined,
  service: Service,
  deadline?: Deadline,
): Promise<void> {
  const { id, name, locked, pageCount } = info
  if (locked) await openAndStart(id, { name, password }, service, deadline)
  else await queueRun(id, { name, pageCount, uploaded: true }, service)
}

export function toDocumentInfo({ id, name, indexedAt, pageCount, locked, warnings }: Manifest): DocumentInfo {
  const progress = { done: pageCount, total: pageCount }
  return { id, status: 'ready', name, createdAt: indexedAt, pageCount, progress, locked, warnings }
}

function toIndexingError({ error }: DocumentInfo): PinpageError {
  return new PinpageError(error!.code, error!.message, { retryable: error!.retryable })
}

async function openAndStart(
  id: string,
  { name, ...access }: IndexOptions & { bytes?: Uint8Array },
  service: Service,
  deadline?: Deadline,
): Promise<void> {
  const { engine } = service
  const file = createDocumentFile(id, engine, access)
  const { pageCount, locked } = await file.open().finally(file.close)
  if (access.bytes) {
    // A client that has disconnected may have sent a DELETE while the file was being opened.
    deadline?.signal?.throwIfAborted()
    await putSource(id, access.bytes, engine)
  }
  if (!locked) return void (await queueRun(id, { name, pageCount }, service))
  const indexing = indexLocked(await beginRun(id, { name, pageCount, locked }, engine), access, service)
  deadline?.runInBackground(indexing)
}

async function queueRun(id: string, metadata: RunMetadata, { engine, queue }: Service): Promise<Run> {
  const run = await beginRun(id, metadata, engine)
  // Also for a run in progress, since the process that created it may have exited before sending its job.
  if (!run.locked) await queue.send([createIndexJob(run, engine)])
  return run
}
