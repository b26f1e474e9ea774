import { range } from 'es-toolkit'
import pLimit from 'p-limit'
import { z } from 'zod'
import { getDefaultMode } from '../core/ask/ask.ts'
import { getDocumentVectors, getPageVector } from '../core/ask/retrieval/page-vectors.ts'
import { sha256Hex } from '../core/bytes.ts'
import type { Engine } from '../core/engine.ts'
import { PinpageError, toErrorBody } from '../core/errors.ts'
import { createDocumentFile, type DocumentFile, type FileAccess } from '../core/indexing/document-file.ts'
import { checkFileSize, finishIndex, readCurrentManifest } from '../core/indexing/index-document.ts'
import { countParts, getPartPageNumbers } from '../core/indexing/page-parts.ts'
import { indexPart, loadSearchIndex } from '../core/indexing/search-index.ts'
import type { Delivery, Job } from '../core/ports/queue.ts'
import { deleteByPrefix } from '../core/storage/documents.ts'
import { createDocumentNotFoundError, getSourceKey } from '../core/storage/keys.ts'
import { runOnce } from '../core/storage/lease.ts'
import { readManifest } from '../core/storage/manifest.ts'
import { getErrorLogFields } from './log.ts'
import { findFirstEntry, listEntries } from './objects.ts'
import { getUploadKey } from './prefixes.ts'
import { endRun, getRunPrefix, isCurrentRun, type Run, readRun, recordProgress, updateRun } from './run.ts'
import type { Service } from './service.ts'
import { queueIndexUpdate } from './tenant-index.ts'
import { notifyWaiters, sendDeferredJobs } from './waiting.ts'

const jobSchema = z.object({ id: z.string(), token: z.string(), part: z.int().default(0) })

const LEASE_MS = 15_000
const REQUEUE_AFTER_MS = 30_000
const PROGRESS_INTERVAL_MS = 1000
const VECTOR_CONCURRENCY = 4
const REJECTED_FILE_CODES = ['empty_file', 'damaged_file', 'unsupported_file', 'too_large', 'hash_mismatch']

/** Runs one step of a run, at most once. */
type Step = (name: string, task: () => Promise<void>) => Promise<void>

export function createIndexJob({ document, token }: Run, { tenant }: Engine): Job {
  return { kind: 'index', tenant, id: document, token }
}

/** Sends the job of a run that no worker has started. A kill or a queue error after `beginRun` loses that job. */
export async function requeueUnstartedRun(run: Run, { engine, queue }: Service): Promise<void> {
  if (run.locked || run.error || Date.now() - Date.parse(run.requeuedAt ?? run.startedAt) < REQUEUE_AFTER_MS) return
  if (await findFirstEntry(engine.store, getRunPrefix(engine.tenant, run))) return
  if (await updateRun(run, { requeuedAt: new Date().toISOString() }, engine)) {
    await queue.send([createIndexJob(run, engine)])
  }
}

/** Indexes a short document, and fans a long one out by parts. */
export function handleIndex(job: Job, service: Service, delivery: Delivery): Promise<void> {
  const { engine, queue } = service
  return withRun(job, delivery, service, (run, step) =>
    step('start', async () => {
      const bytes = run.uploaded ? await acceptUpload(run, engine) : undefined
      await using file = createDocumentFile(run.document, engine, { bytes, pageCount: run.pageCount })
      const pageCount = await file.pageCount()
      if (run.pageCount === undefined) await updateRun(run, { pageCount }, engine)
      if (countParts(pageCount) === 1) return await indexAllPages(file, run, service)
      await queue.send(range(countParts(pageCount)).map((part) => ({ ...job, kind: 'index-part', part })))
    }),
  )
}

/** The worker that finds every part complete merges them. */
export function handleIndexPart(job: Job, service: Service, delivery: Delivery): Promise<void> {
  const { engine } = service
  const { part } = jobSchema.parse(job)
  return withRun(job, delivery, service, async (run, step) => {
    await using file = createDocumentFile(run.document, engine, { pageCount: run.pageCount })
    const donePrefix = `${getRunPrefix(engine.tenant, run)}done/`
    await step(`part-${part}`, async () => {
      let pagesRead = 0
      const { pages } = await withProgress(run, part, engine, (reportProgress) =>
        indexPart(file, part, engine, () => reportProgress(++pagesRead)),
      )
      if (await usesPageEmbeddings(engine)) {
        const readable = getPartPageNumbers(part, await file.pageCount()).filter(
          (_, index) => !pages[index]!.unreadable,
        )
        await pLimit(VECTOR_CONCURRENCY).map(readable, (page) => getPageVector(file, page, engine))
      }
      await recordProgress(run, part, pages.length, engine)
      await engine.store.put(`${donePrefix}${part}`, new Uint8Array())
    })
    if ((await listEntries(engine.store, donePrefix)).length < countParts(await file.pageCount())) return
    await step('finish', () => finishRun(file, run, service))
  })
}

/** A password is never queued, so a locked file is indexed by the process that received it. Never throws. */
export async function indexLocked(run: Run, access: FileAccess, service: Service): Promise<void> {
  const { engine, log } = service
  await withRun(createIndexJob(run, engine), { attempt: 1, isLastAttempt: true }, service, (_, step) =>
    step('unlocked', async () => {
      await using file = createDocumentFile(run.document, engine, access)
      await indexAllPages(file, run, service)
    }),
  ).catch((error: unknown) => log({ event: 'locked indexing', document: run.document, ...getErrorLogFields(error) }))
}

async function withRun(
  job: Job,
  { isLastAttempt }: Delivery,
  service: Service,
  task: (run: Run, step: Step) => Promise<void>,
): Promise<void> {
  const { engine } = service
  const { id, token } = jobSchema.parse(job)
  const run = await readRun(id, engine)
  if (run?.token !== token) return
  const prefix = getRunPrefix(engine.tenant, run)
  const runStepOnce: Step = async (name, task) => {
    await runOnce(engine.store, `${prefix}leases/${name}`, task, { leaseMs: LEASE_MS })
  }
  const notifyFailure = (): Promise<void> => runStepOnce('failure', () => notifyRunEnded(id, service))
  const step: Step = (name, task) =>
    runStepOnce(name, () =>
      task().catch(async (error: unknown) => {
        if (toErrorBody(error).retryable && !isLastAttempt) throw error
        if (await failRun(run, error, service)) await notifyFailure()
      }),
    )
  try {
    await (run.error ? notifyFailure() : task(run, step))
  } finally {
    // Leases and progress markers written after a delete would otherwise recreate the document's prefix.
    if (!(await isCurrentRun(run, engine))) await deleteByPrefix(prefix, engine.store)
  }
}

/** Moves a presigned upload under its document's prefix, if its hash matches. */
async function acceptUpload(run: Run, engine: Engine): Promise<Uint8Array | undefined> {
  const { store, tenant } = engine
  const { document: id } = run
  const bytes = (await store.get(getUploadKey(tenant, id)))?.bytes
  if (!bytes) return undefined
  checkFileSize(bytes.length)
  await checkHash(bytes, id)
  await store.put(getSourceKey(tenant, id), bytes)
  await store.delete(getUploadKey(tenant, id))
  if ((await readRun(id, engine)) || (await readManifest(id, engine))) return bytes
  await store.delete(getSourceKey(tenant, id))
  throw createDocumentNotFoundError()
}

export async function checkHash(bytes: Uint8Array, id: string): Promise<void> {
  if ((await sha256Hex(bytes)) === id) return
  throw new PinpageError('hash_mismatch', "The uploaded bytes don't have the SHA-256 that was given for them.")
}

function indexAllPages(file: DocumentFile, run: Run, service: Service): Promise<void> {
  const { engine } = service
  return withProgress(run, 0, engine, (reportProgress) =>
    finishRun(file, run, { ...service, engine: { ...engine, onProgress: ({ done }) => reportProgress(done) } }),
  )
}

async function finishRun(file: DocumentFile, run: Run, service: Service): Promise<void> {
  const { engine, log } = service
  if (await usesPageEmbeddings(engine)) {
    const { pages } = await loadSearchIndex(file, engine)
    await getDocumentVectors(
      file,
      pages.flatMap(({ unreadable }, index) => (unreadable ? [index + 1] : [])),
      engine,
    )
  }
  const { pageCount } = (await readCurrentManifest(file.id, engine)) ?? (await finishIndex(file, engine, run.name))
  await queueIndexUpdate(service)
  await notifyRunEnded(file.id, service)
  await endRun(run, engine)
  const ms = Date.now() - Date.parse(run.startedAt)
  log({ event: 'indexed', tenant: engine.tenant, document: file.id, pages: pageCount, ms })
}

/** If questions need every page's SigLIP vector, the workers compute those at upload. */
async function usesPageEmbeddings(engine: Engine): Promise<boolean> {
  return (await getDefaultMode(engine)) === 'thorough'
}

/** Returns whether there is a failure to report. A deleted document has none. */
async function failRun(run: Run, cause: unknown, { engine, log }: Service): Promise<boolean> {
  const { store, tenant } = engine
  const error = toErrorBody(cause)
  if (error.code === 'not_found') return endRun(run, engine).then(() => false)
  if (REJECTED_FILE_CODES.includes(error.code) && (await isCurrentRun(run, engine))) {
    await store.delete(getUploadKey(tenant, run.document))
    if (!(await readManifest(run.document, engine))) await store.delete(getSourceKey(tenant, run.document))
  }
  log({ event: 'indexing failed', tenant, document: run.document, ...getErrorLogFields(cause) })
  return updateRun(run, { error, locked: run.locked || error.code === 'password_required' }, engine)
}

async function notifyRunEnded(id: string, service: Service): Promise<void> {
  const { engine, queue, settings } = service
  notifyWaiters(id, engine)
  if (settings.webhookUrl) await queue.send([{ kind: 'webhook', tenant: engine.tenant, id }])
  await sendDeferredJobs(id, service)
}

/** Stores the page count that `task` reports, at most once a second. A failed write is ignored. */
async function withProgress<Result>(
  run: Run,
  part: number,
  engine: Engine,
  task: (reportProgress: (pages: number) => void) => Promise<Result>,
): Promise<Result> {
  let recordedAt = Date.now()
  let pendingWrite = Promise.resolve()
  return task((pages) => {
    if (Date.now() - recordedAt < PROGRESS_INTERVAL_MS) return
    recordedAt = Date.now()
    pendingWrite = pendingWrite.then(() => recordProgress(run, part, pages, engine)).catch(() => undefined)
  }).finally(() => pendingWrite)
}
