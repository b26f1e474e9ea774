import { Hono } from 'hono'
import pLimit from 'p-limit'
import { toErrorBody } from '../../core/errors.ts'
import { checkFileSize } from '../../core/indexing/index-document.ts'
import { listDocuments, type StoredDocument } from '../../core/storage/documents.ts'
import { createDocumentNotFoundError } from '../../core/storage/keys.ts'
import { isSourceDamaged, putSource } from '../../core/storage/source.ts'
import type { DocumentInfo } from '../../service/document-info.ts'
import {
  addFile,
  addUpload,
  canRestart,
  getDocumentInfo,
  toDocumentInfo,
  waitForDocument,
} from '../../service/documents.ts'
import { getUploadKey } from '../../service/prefixes.ts'
import type { Presigner } from '../../service/presigner.ts'
import { removeDocument } from '../../service/remove-document.ts'
import type { Service } from '../../service/service.ts'
import { type Deadline, pollDocument } from '../../service/waiting.ts'
import { getKeyHash } from '../access.ts'
import type { Admit } from '../admission.ts'
import type { App, AppEnv, RequestContext } from '../context.ts'
import { runWithDeadline } from '../deadline.ts'
import { getDirectUploadBytes, getUploadRule, isMultipart, parseInput, readFileForm, readJsonBody } from '../input.ts'
import { requireDocumentInfo } from '../lookup.ts'
import {
  type DocumentList,
  listQuerySchema,
  statusQuerySchema,
  type UploadOffer,
  uploadFormSchema,
  uploadRequestSchema,
} from '../schemas.ts'

const UPLOAD_SECONDS = 3600
const READ_CONCURRENCY = 16
const FILE_HINT = 'A file goes as multipart/form-data. With curl, write -F file=@PATH.'

export function createDocumentRoutes({ settings }: Service, admit: Admit, presigner: Presigner): App {
  return new Hono<AppEnv>()
    .post('/v1/documents', admit(getUploadRule(settings)), async (context) => {
      const body = await (isMultipart(context) ? handleFileUpload(context) : handleUploadRequest(context, presigner))
      return createDocumentResponse(body, context)
    })
    .get('/v1/documents', async (context) => {
      const { limit, cursor } = parseInput(listQuerySchema, context.req.query())
      return context.json(await runWithDeadline(context, (service) => listPage(limit, cursor, service)))
    })
    .get('/v1/documents/:id', async (context) => {
      const id = context.req.param('id')
      const { wait } = parseInput(statusQuerySchema, context.req.query())
      const info = await runWithDeadline(context, async (service, { expiresAt, signal }) => {
        let latest: DocumentInfo | undefined
        const limit = { expiresAt: Math.min(expiresAt, Date.now() + wait * 1000), signal }
        await pollDocument(id, service.engine, limit, async () => {
          latest = await requireDocumentInfo(id, service)
          return latest.status === 'indexing' ? undefined : latest
        })
        return latest!
      })
      return context.json(info)
    })
    .delete('/v1/documents/:id', (context) =>
      runWithDeadline(context, async ({ engine }) => {
        if (!(await removeDocument(context.req.param('id'), engine))) throw createDocumentNotFoundError()
        return context.body(null, 204)
      }),
    )
}

export function createDocumentResponse(body: DocumentInfo | UploadOffer, context: RequestContext): Response {
  if (body.status !== 'indexing') return context.json(body)
  return context.json(body, 202, { location: `/v1/documents/${body.id}`, 'retry-after': '1' })
}

async function handleFileUpload(context: RequestContext): Promise<DocumentInfo> {
  const { bytes, name, password } = await readFileForm(context, uploadFormSchema)
  return runWithDeadline(context, async (service, deadline) => {
    const { id, document } = await addFile(bytes, { name, password }, service, deadline)
    if (!document)
      return password ? startIndexing(id, password, true, service, deadline) : requireDocumentInfo(id, service)
    // Rewriting the source restarts the retention period.
    await putSource(id, bytes, service.engine)
    return toDocumentInfo(document.manifest)
  })
}

/** The client sends this request twice: to get an upload URL, and to confirm the upload. */
async function handleUploadRequest(context: RequestContext, presigner: Presigner): Promise<DocumentInfo | UploadOffer> {
  const { sha256, size, name, password } = await readJsonBody(context, uploadRequestSchema, FILE_HINT)
  const id = sha256.toLowerCase()
  checkFileSize(size)
  return runWithDeadline(context, async (service, deadline): Promise<DocumentInfo | UploadOffer> => {
    const existing = await getDocumentInfo(id, service)
    if (existing && (await isReusable(existing, service, deadline)))
      return startIndexing(id, password, false, service, deadline)
    if (await addUpload(id, name ?? existing?.name, service)) {
      return password ? startIndexing(id, password, false, service, deadline) : requireDocumentInfo(id, service)
    }
    const key = getUploadKey(service.engine.tenant, id)
    const expiresAt = new Date(Date.now() + UPLOAD_SECONDS * 1000).toISOString()
    const target = await presigner({
      key,
      size,
      sha256: id,
      expiresInSeconds: UPLOAD_SECONDS,
      keyHash: await getKeyHash(context),
    })
    const upload = { method: 'PUT', ...target, expiresAt } as const
    return { id, status: 'awaiting_upload', upload, directUploadBytes: getDirectUploadBytes(service.settings) }
  })
}

/** Whether the document needs no new upload. Verifying its source may take half of the remaining time. */
async function isReusable(info: DocumentInfo, { engine }: Service, { expiresAt }: Deadline): Promise<boolean> {
  if (info.status === 'indexing') return true
  return canRestart(info) && !(await isSourceDamaged(info.id, engine, (Date.now() + expiresAt) / 2))
}

/** Starts indexing a stored document. It waits only with `password`, since a locked file is indexed in-process. */
async function startIndexing(
  id: string,
  password: string | undefined,
  started: boolean,
  service: Service,
  deadline: Deadline,
): Promise<DocumentInfo> {
  const document = await waitForDocument(
    id,
    { password, started },
    service,
    password ? deadline : { ...deadline, expiresAt: 0 },
  )
  return document ? toDocumentInfo(document.manifest) : requireDocumentInfo(id, service)
}

export async function listPage(limit: number, cursor: string | undefined, service: Service): Promise<DocumentList> {
  const stored: StoredDocument[] = []
  for await (const document of listDocuments(service.engine, cursor)) if (stored.push(document) > limit) break
  const documents = await pLimit(READ_CONCURRENCY).map(stored.slice(0, limit), (document) =>
    getListedInfo(document, service),
  )
  return {
    documents: documents.filter((info) => info !== undefined),
    next: stored.length > limit ? stored[limit - 1]!.id : null,
  }
}

/** A document in a later format is listed as `failed`, so that it doesn't fail the whole list. */
function getListedInfo({ id, modified }: StoredDocument, service: Service): Promise<DocumentInfo | undefined> {
  return getDocumentInfo(id, service).catch((cause: unknown) => {
    const error = toErrorBody(cause)
    if (error.code !== 'unsupported_file') throw cause
    const progress = { done: 0, total: 0 }
    return { id, status: 'failed', createdAt: modified.toISOString(), progress, locked: false, warnings: [], error }
  })
}
