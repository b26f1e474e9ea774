import { attempt } from 'es-toolkit'
import { Hono, type MiddlewareHandler } from 'hono'
import { decodeBase64 } from 'hono/utils/encode'
import { z } from 'zod'
import type { Engine } from '../../core/engine.ts'
import { PinpageError } from '../../core/errors.ts'
import { createDocumentFile } from '../../core/indexing/document-file.ts'
import { countParts, loadPagePart, PAGES_PER_PART } from '../../core/indexing/page-parts.ts'
import type { Manifest } from '../../core/storage/manifest.ts'
import { type QueryResults, readAllowedObject, readAnalysis, startAnalysis } from '../../service/analysis.ts'
import { answerQueries } from '../../service/answers.ts'
import { addFileAndWait } from '../../service/documents.ts'
import type { Service } from '../../service/service.ts'
import type { Deadline } from '../../service/waiting.ts'
import type { Admit } from '../admission.ts'
import type { App, AppEnv } from '../context.ts'
import { runWithDeadline } from '../deadline.ts'
import { parseInput, readJsonBody } from '../input.ts'
import { requireReadyDocument } from '../lookup.ts'
import { type Block, createPageBlocks } from './blocks.ts'
import { createTextractErrorResponse, createTextractResponse, TextractError } from './errors.ts'
import { describeSyncLimit, getInlineLimit, SYNC_LIMITS } from './limits.ts'
import { analyzeSchema, getSchema, parseQueries, startSchema } from './request.ts'

const MODEL_VERSION = '1.0'

type Operation = (request: unknown, service: Service, deadline: Deadline) => Promise<object>

const OPERATIONS = new Map<string, Operation>([
  ['Textract.AnalyzeDocument', analyzeDocument],
  ['Textract.StartDocumentAnalysis', startDocumentAnalysis],
  ['Textract.GetDocumentAnalysis', getDocumentAnalysis],
])

export function createTextractRoutes(tenant: MiddlewareHandler<AppEnv>, admit: Admit, uploadMegabytes: number): App {
  const { maxBodyBytes, message } = getInlineLimit(uploadMegabytes)
  const body = { maxBytes: maxBodyBytes, tooLargeMessage: message }
  return new Hono<AppEnv>()
    .onError(createTextractErrorResponse)
    .post('/textract', tenant, admit(body), async (context) => {
      const operation = OPERATIONS.get(context.req.header('x-amz-target') ?? '')
      if (!operation) {
        const message = `pinpage supports only ${[...OPERATIONS.keys()].join(', ')} as the X-Amz-Target.`
        throw new TextractError('UnknownOperationException', message)
      }
      const request = await readJsonBody(context, z.unknown())
      return createTextractResponse(
        await runWithDeadline(context, (service, deadline) => operation(request, service, deadline)),
        context,
      )
    })
}

async function analyzeDocument(request: unknown, service: Service, deadline: Deadline): Promise<object> {
  const { Document, QueriesConfig } = parseInput(analyzeSchema, request)
  const queries = parseQueries(QueriesConfig)
  const { S3Object, Bytes = '' } = Document
  const bytes = S3Object
    ? await readAllowedObject(S3Object, SYNC_LIMITS.bytes + 1, service)
    : attempt(() => decodeBase64(Bytes))[1]
  if (!bytes) throw new PinpageError('invalid_request', "Document.Bytes isn't base64.")
  const inlineLimit = getInlineLimit(service.settings.uploadMegabytes)
  if (!S3Object && bytes.length > inlineLimit.maxDocumentBytes) throw new PinpageError('too_large', inlineLimit.message)
  if (bytes.length > SYNC_LIMITS.bytes) throw createSyncLimitError('is over 10 MB')
  const { document } = await addFileAndWait(bytes, { name: S3Object?.key.split('/').at(-1) }, service, deadline)
  if (!document)
    throw new PinpageError('not_ready', 'The document is still being indexed. Send it again: the work is kept.')
  const answers = await answerQueries([document], queries, service, deadline)
  const queryResults = queries.map((query, index) => ({ query, answer: answers[index]! }))
  const { Blocks, NextToken } = await listBlocks(
    document.manifest,
    queryResults,
    '1-0',
    SYNC_LIMITS.blocks,
    service.engine,
  )
  if (NextToken) throw createSyncLimitError(`has over ${SYNC_LIMITS.blocks} words and lines`)
  return { ...getResponseMetadata(document.manifest), Blocks }
}

async function startDocumentAnalysis(request: unknown, service: Service): Promise<object> {
  const { DocumentLocation, QueriesConfig, ClientRequestToken } = parseInput(startSchema, request)
  const JobId = await startAnalysis(DocumentLocation.S3Object, parseQueries(QueriesConfig), ClientRequestToken, service)
  if (JobId) return { JobId }
  throw new TextractError(
    'IdempotentParameterMismatchException',
    'The ClientRequestToken was used with other parameters.',
  )
}

async function getDocumentAnalysis(request: unknown, service: Service, deadline: Deadline): Promise<object> {
  const { JobId, MaxResults, NextToken = '1-0' } = parseInput(getSchema, request)
  const analysis = await readAnalysis(JobId, service)
  if (!analysis) throw new TextractError('InvalidJobIdException', 'There is no such job.')
  const { document, results, error } = analysis
  if (error) return { JobStatus: 'FAILED', StatusMessage: error.message }
  if (!document || !results) return { JobStatus: 'IN_PROGRESS' }
  const { manifest } = await requireReadyDocument(document, undefined, service, deadline)
  const partial = manifest.unreadablePages.length > 0
  return {
    ...getResponseMetadata(manifest),
    JobStatus: partial ? 'PARTIAL_SUCCESS' : 'SUCCEEDED',
    ...(partial && { Warnings: [{ ErrorCode: 'UNREADABLE_PAGE', Pages: manifest.unreadablePages }] }),
    ...(await listBlocks(manifest, results, NextToken, MaxResults, service.engine)),
  }
}

/** Up to `maxBlocks` blocks from the position in `token`: a page number and a block offset within that page. */
async function listBlocks(
  { id, pageCount }: Manifest,
  queryResults: QueryResults,
  token: string,
  maxBlocks: number,
  engine: Engine,
): Promise<{ Blocks: Block[]; NextToken?: string }> {
  const [firstPage, blockOffset] = token.split('-').map(Number) as [number, number]
  await using file = createDocumentFile(id, engine, { pageCount })
  const Blocks: Block[] = []
  for (let part = Math.floor((firstPage - 1) / PAGES_PER_PART); part < countParts(pageCount); part++) {
    for (const [index, layout] of (await loadPagePart(file, part, engine)).pages.entries()) {
      const page = part * PAGES_PER_PART + index + 1
      if (page < firstPage) continue
      const skipped = page === firstPage ? blockOffset : 0
      const rest = createPageBlocks(layout, page, queryResults, id).slice(skipped)
      const remaining = maxBlocks - Blocks.length
      for (const block of rest.slice(0, remaining)) Blocks.push(block)
      if (rest.length > remaining) return { Blocks, NextToken: `${page}-${skipped + remaining}` }
    }
  }
  return { Blocks }
}

function getResponseMetadata({ pageCount }: Manifest): object {
  return { DocumentMetadata: { Pages: pageCount }, AnalyzeDocumentModelVersion: MODEL_VERSION }
}

function createSyncLimitError(problem: string): PinpageError {
  return new PinpageError('too_large', describeSyncLimit(problem))
}
