import { sum } from 'es-toolkit'
import { z } from 'zod'
import { encodeJson } from '../core/bytes.ts'
import type { Engine } from '../core/engine.ts'
import { type ErrorBody, PinpageError, toErrorBody } from '../core/errors.ts'
import { deleteByPrefix } from '../core/storage/documents.ts'
import { getDocumentPrefix } from '../core/storage/keys.ts'
import { type DocumentInfo, errorBodySchema } from './document-info.ts'
import { listEntries, readJson } from './objects.ts'

const runSchema = z.object({
  document: z.string(),
  /** Included in each job, so that the jobs of a deleted or replaced run are ignored. */
  token: z.string(),
  startedAt: z.iso.datetime(),
  /** When the index job was last sent again. */
  requeuedAt: z.iso.datetime().optional(),
  name: z.string().optional(),
  pageCount: z.int().optional(),
  locked: z.boolean().optional(),
  /** The file came from a presigned upload, whose hash may not be verified yet. */
  uploaded: z.boolean().optional(),
  error: errorBodySchema.optional(),
})

/** One attempt to index a document. It is removed when the document is ready, and kept when it fails. */
export type Run = z.infer<typeof runSchema>
export type RunMetadata = Pick<Run, 'name' | 'pageCount' | 'locked' | 'uploaded'>

// A worker renews its lease every few seconds, but a job can wait long in a queue. A locked file has no job.
const INACTIVITY_TIMEOUT_MS = { queued: 3_600_000, locked: 30_000 }

export function getRunKey(tenant: string, id: string): string {
  return `${getDocumentPrefix(tenant, id)}run.json`
}

/** The prefix of the run's leases and progress markers. */
export function getRunPrefix(tenant: string, { document, token }: Run): string {
  return `${getDocumentPrefix(tenant, document)}runs/${token}/`
}

export async function readRun(id: string, { store, tenant }: Engine): Promise<Run | undefined> {
  return (await readJson(store, getRunKey(tenant, id), runSchema)).value
}

/** Returns the run in progress, or creates one. */
export async function beginRun(id: string, metadata: RunMetadata, engine: Engine): Promise<Run> {
  const key = getRunKey(engine.tenant, id)
  const { value: previous, version } = await readJson(engine.store, key, runSchema)
  const addsPageCount = metadata.pageCount !== undefined && previous?.pageCount === undefined
  if (previous && !addsPageCount && (await getRunInfo(previous, engine)).status === 'indexing') return previous
  const name = metadata.name ?? previous?.name
  const run = { ...metadata, name, document: id, token: crypto.randomUUID(), startedAt: new Date().toISOString() }
  const written = await engine.store.put(key, encodeJson(run), version ? { ifVersion: version } : { ifAbsent: true })
  if (!written) return beginRun(id, metadata, engine)
  if (previous) await deleteByPrefix(getRunPrefix(engine.tenant, previous), engine.store)
  return run
}

/** Returns false, without writing, if the run has been deleted or replaced. */
export async function updateRun(run: Run, change: Partial<Run>, engine: Engine): Promise<boolean> {
  const key = getRunKey(engine.tenant, run.document)
  const { value, version } = await readJson(engine.store, key, runSchema)
  if (value?.token !== run.token) return false
  const written = await engine.store.put(key, encodeJson({ ...value, ...change }), { ifVersion: version! })
  return written !== undefined || updateRun(run, change, engine)
}

export async function endRun(run: Run, engine: Engine): Promise<void> {
  if (await isCurrentRun(run, engine)) await engine.store.delete(getRunKey(engine.tenant, run.document))
}

export async function isCurrentRun(run: Run, engine: Engine): Promise<boolean> {
  return (await readRun(run.document, engine))?.token === run.token
}

/** The count is in the marker's key, so that one listing returns the progress of every worker. */
export async function recordProgress(run: Run, part: number, pages: number, { store, tenant }: Engine): Promise<void> {
  await store.put(`${getRunPrefix(tenant, run)}pages/${part}-${pages}`, new Uint8Array())
}

export async function getRunInfo(run: Run, { store, tenant }: Engine): Promise<DocumentInfo> {
  const pagesByPart = new Map<string, number>()
  let lastActive = Date.parse(run.startedAt)
  for (const { key, modified } of await listEntries(store, getRunPrefix(tenant, run))) {
    const [, part, pages] = /\/pages\/(\d+)-(\d+)$/.exec(key) ?? []
    if (part) pagesByPart.set(part, Math.max(pagesByPart.get(part) ?? 0, Number(pages)))
    lastActive = Math.max(lastActive, modified.getTime())
  }
  const error = run.error ?? getInactivityError(run, Date.now() - lastActive)
  return {
    id: run.document,
    status: error ? 'failed' : 'indexing',
    name: run.name,
    createdAt: run.startedAt,
    pageCount: run.pageCount,
    progress: { done: sum([...pagesByPart.values()]), total: run.pageCount ?? 0 },
    locked: run.locked ?? false,
    warnings: [],
    error,
  }
}

function getInactivityError({ locked }: Run, inactiveMs: number): ErrorBody | undefined {
  if (inactiveMs < (locked ? INACTIVITY_TIMEOUT_MS.locked : INACTIVITY_TIMEOUT_MS.queued)) return undefined
  return toErrorBody(
    locked
      ? new PinpageError('password_required', 'Indexing has paused. Give the password again, and it goes on.')
      : new PinpageError('timeout', 'Indexing has made no progress for an hour. Upload or ask again to restart it.'),
  )
}
